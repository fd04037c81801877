apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    app: web  # error unknown-field
    tier: front
  updateStrategy: {type: Recreate}  # error unknown-field
  template:
    metadata:
      labels: {app: web, tier: front}
    spec:
      securityContext:
        privileged: false  # error unknown-field
        readOnlyRootFilesystem: true
      containers:
        - name: web
          image: web
          ports: [{port: 80}]  # error unknown-field
          lifecycle: {preStop: {command: [stop]}}  # error unknown-field
          resources:
            cpu: 1  # error unknown-field
            memory: 1Gi
          volumeMounts: [{name: keys, path: /keys}]  # error unknown-field
          env:
            - name: TOKEN
              valueFrom: {secretRef: {name: web, key: token}}  # error unknown-field
      volumes:
        - {name: keys, secret: {name: web}}  # error unknown-field
        - {name: data, persistentVolumeClaim: {name: web}}  # error unknown-field
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  defaultBackend:
    serviceName: web  # error unknown-field
    servicePort: 80
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 2
  metrics:
    - type: Resource
      resource: {name: cpu, targetAverageUtilization: 80}  # error unknown-field
---
apiVersion: v1
kind: Service
metadata:
  name: web
  generation: -1  # error out-of-range
spec:
  type: Headless  # error invalid-enum-value
  selector:
    matchLabels: {app: web}  # error type-mismatch
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
spec: {provisioner: example.com/disks}  # error unknown-field
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "@daily"
  template: {spec: {containers: [{name: job, image: job}]}}  # error unknown-field
