# Two nodes on a PostgreSQL of your own. docs/guides/deployment.md says how to create the secret "lull".
apiVersion: v1
kind: ConfigMap
metadata:
  name: lull
data:
  lull.yaml: |
    server:
      host: 0.0.0.0
      admin_token: ${file:/run/secrets/lull/admin-token}
    database:
      url: ${file:/run/secrets/lull/database-url}
    sources:
      demo:
        type: http
        token: ${file:/run/secrets/lull/token}
    sinks:
      inbox:
        type: http_pull
        token: ${file:/run/secrets/lull/token}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lull
spec:
  replicas: 2
  selector:
    matchLabels: {app: lull}
  template:
    metadata:
      labels: {app: lull}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: lull
          # Build the Dockerfile, push the image to your registry, and name it here.
          image: registry.example.com/lull:latest
          env:
            - {name: LULL_CONFIG, value: /etc/lull/lull.yaml}
          ports:
            - {name: http, containerPort: 8000}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 1Gi}
          # The port opens only after an upgrade of the database has ended.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 300
          # A restart does not help while the database is away, so only readiness depends on it.
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthcheck, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # The service needs a moment to stop sending requests to a pod that is ending.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/lull, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/lull, readOnly: true}
            # Large request bodies wait here while they arrive.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: lull}}
        - {name: secrets, secret: {secretName: lull, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: lull
spec:
  selector: {app: lull}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lull
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lull}
