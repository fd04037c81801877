apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  strategy: {type: Recreate}  # warning suspicious-value
  selector:
    matchLabels:
      app: shop
      tier: web  # error immutable-field
  template:
    metadata: {labels: {app: shop, tier: web}}
    spec: {containers: [{name: web, image: shop:2.0}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: database  # error immutable-field
  podManagementPolicy: OrderedReady
  revisionHistoryLimit: 3
  updateStrategy: {type: OnDelete}  # error conflicting-fields
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db:1.0}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1024Mi}}
        volumeMode: Filesystem
    - metadata: {name: logs}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 2Gi}}  # error immutable-field
---
apiVersion: v1
kind: ReplicationController
metadata: {name: implied-selector}
spec:
  template:
    metadata: {labels: {app: store}}  # error immutable-field
    spec: {containers: [{name: web, image: shop:1.0}]}
