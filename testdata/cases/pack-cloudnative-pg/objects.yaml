apiVersion: postgresql.cnpg.io/v1
kind: Cluster  # warning missing-schema
metadata: {name: orders}
spec:
  instances: 2
  imageName: registry.example.com:5000/postgresql:latest  # error invalid-value
  maxSyncReplicas: 2  # error invalid-value
  storage:
    size: 10GB  # error invalid-format
  resources:
    requests:
      memory: 1Gi
      cpu: 2  # error invalid-value
    limits: {memory: 1Gi, cpu: 500m}
  postgresql:
    parameters:
      shared_buffers: 2GB  # error invalid-value
      shared_preload_libraries: vectors  # error forbidden-field
  bootstrap:
    recovery:
      source: order-v1  # error undefined-name
  externalClusters:
    - {name: orders-v1, plugin: {name: backups}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: exempt
  annotations: {cnpg.io/validation: disabled}
spec: {instances: 1, primaryUpdateStrategy: supervised}
---
apiVersion: postgresql.cnpg.io/v1
kind: ScheduledBackup
metadata: {name: nightly}
spec:
  schedule: 0 2 * * *  # warning invalid-value
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: tuned}
spec:
  storage: {size: 1Gi}
  env: [{name: cnpg_mode, value: fast}]  # error invalid-value
  postgresql:
    parameters:
      shared_buffers: 1Gi  # error invalid-value
      log_destination: stderr  # error invalid-enum-value
      logging_collector: "on"
  replica: {enabled: true, source: origin}  # warning invalid-value
  externalClusters: [{name: origin, plugin: {name: archive}}]
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: follower}
spec:
  storage: {size: 1Gi}
  postgresql: {parameters: {shared_buffers: 512 kB}}
  bootstrap: {recovery: {source: origin}}
  replica: {enabled: true, source: origin}
  externalClusters: [{name: origin, plugin: {name: archive}}]
