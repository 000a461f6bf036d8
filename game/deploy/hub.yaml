# The one address of the game. It carries pages and introductions, and no game traffic.
apiVersion: v1
kind: Service
metadata:
  name: hub
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # hubs limit each player's address, so they must see it
  selector: {app.kubernetes.io/name: hub}
  ports:
    - {name: http, port: 7777, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: hub}
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # a node has room for one hub's port
  template:
    metadata:
      labels: {app.kubernetes.io/name: hub}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hub
          image: hindsight
          args:
            - -hub
            - -listen=:7777
            - -nats=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
            - -advertise=$(NODE).$(NODE_DOMAIN)
          env:
            # Players reach the relay by UDP and TCP at the node's public address. A pod can read
            # only the private one, so each node needs a name in this domain.
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: NODE_DOMAIN
              valueFrom:
                secretKeyRef: {name: hindsight, key: node-domain}
            - name: HINDSIGHT_POOL_KEY
              valueFrom:
                secretKeyRef: {name: hindsight, key: pool-key}
            - {name: NATS_USER, value: hub}
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: hindsight, key: nats-password}
          ports:
            - {name: http, containerPort: 7777, hostPort: 7777}
            - {name: relay, containerPort: 7777, hostPort: 7777, protocol: UDP}
          # A hub without NATS still serves its own hosts, so it stays ready.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hub
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hub}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown: # the players whom a hub relays must resume by another
      stabilizationWindowSeconds: 1800
      policies:
        - {type: Pods, value: 1, periodSeconds: 600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hub
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hub}
