apiVersion: apps/v1
kind: Deployment
metadata:
  name: pool
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pool}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pool}
    spec:
      # The NAT of a pod network often picks ports at random, which would send most players
      # by the relay. On the node's own network there is one host to a node.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      # -drain, and the 12 s that closing may take.
      terminationGracePeriodSeconds: 200
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: host
          image: hindsight
          args:
            - -host
            - -headless
            - -listen=:7778
            - -via=http://hub:7777
            - -pool
            - -rate=30
            - -rooms=20
            - -max-players=25
            - -private-rooms=4
            - -drain=3m
          env:
            - name: HINDSIGHT_POOL_KEY
              valueFrom:
                secretKeyRef: {name: hindsight, key: pool-key}
          # For probes and metrics. Players do not use this port, so keep it closed to them.
          # Each gets a UDP port of its own: open 32768-60999, or some will come by the relay.
          ports:
            - {name: http, containerPort: 7778, hostPort: 7778}
            - {name: game, containerPort: 7778, hostPort: 7778, protocol: UDP}
          # Ready once registered, so a rollout with a wrong key replaces no good host.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          # A restart ends every game, so only a room that hangs for a minute brings one.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
            failureThreshold: 6
          # For 500 players, by the figures in docs/fleet.md. A limit on CPU would stall ticks.
          resources:
            requests: {cpu: 1700m, memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: pool
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pool}
  minReplicas: 2
  maxReplicas: 100
  metrics:
    # CPU follows the players, so this adds hosts while seats are still free.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Percent, value: 10, periodSeconds: 240} # one drain at a time
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pool
spec:
  maxUnavailable: 20%
  selector:
    matchLabels: {app.kubernetes.io/name: pool}
