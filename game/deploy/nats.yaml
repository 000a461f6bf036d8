# Three nodes that store nothing. The StatefulSet is there for their names.
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: client, port: 4222}
    - {name: cluster, port: 6222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: config
          configMap: {name: nats}
      containers:
        - name: nats
          image: nats:2.9
          args: [--config=/etc/nats/nats.conf]
          volumeMounts:
            - {name: config, mountPath: /etc/nats}
          env:
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: hindsight, key: nats-password}
            # nats.conf takes these as whole values in its own syntax, hence the quotes.
            - {name: PASSWORD, value: '"$(NATS_PASSWORD)"'}
            - name: ROUTES
              value: >-
                ["nats://route:$(NATS_PASSWORD)@nats-0.nats:6222", "nats://route:$(NATS_PASSWORD)@nats-1.nats:6222",
                "nats://route:$(NATS_PASSWORD)@nats-2.nats:6222"]
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nats}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: hub}
      ports:
        - port: client
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      ports:
        - port: cluster
