apiVersion: apps/v1
kind: Deployment
metadata: {name: mismatch}
spec:
  minReadySeconds: 600  # error out-of-range
  strategy:
    rollingUpdate:
      maxSurge: 0%
      maxUnavailable: 0  # error invalid-value
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels: {app: store}  # error selector-mismatch
    spec:
      restartPolicy: Never  # error invalid-value
      activeDeadlineSeconds: 60  # error forbidden-field
      containers:
        - {name: web, image: " shop:1.0"}  # warning invalid-value
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: large-surge}
spec:
  strategy: {rollingUpdate: {maxSurge: 200%}}
  selector: {matchExpressions: [{key: app, operator: Exists}]}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: web, image: shop:1.0}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: surge}
spec:
  updateStrategy: {rollingUpdate: {maxSurge: 1}}  # error conflicting-fields
  selector: {}  # error missing-field
  template:
    spec: {containers: [{name: web, image: shop:1.0}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db.shop  # error invalid-name
  updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}  # error forbidden-field
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      hostname: Overwritten
      containers:
        - name: db
          image: db:1.0
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: logs, mountPath: /logs}  # error undefined-name
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {resources: {requests: {storage: 1Gi}}}  # error missing-field
---
apiVersion: v1
kind: ReplicationController
metadata: {name: implied-selector}
spec:
  replicas: -1  # error out-of-range
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: web, image: shop:1.0}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: revision}
revision: -1  # error out-of-range
data: {}
