apiVersion: v1
kind: Service
metadata: {name: changed}
spec:
  type: LoadBalancer
  clusterIP: 10.96.8.2  # error immutable-field
  loadBalancerClass: example.com/b  # error immutable-field
  ports: [{port: 81}]
---
apiVersion: v1
kind: Service
metadata: {name: made-headless}
spec:
  clusterIP: None  # error immutable-field
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: pinned}
spec:
  clusterIP: 10.96.8.3  # warning immutable-field
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: unpinned}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: locked}
immutable: true
data:
  same: a
  changed: b  # error immutable-field
---
apiVersion: v1
kind: ConfigMap
metadata: {name: newly-locked}
immutable: true
data: {changed: b}
---
apiVersion: v1
kind: Secret
metadata: {name: retyped}
type: example.com/token  # error immutable-field
---
apiVersion: v1
kind: Secret
metadata: {name: respelled}
type: Opaque
immutable: true
stringData: {a: a}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: changed}
spec:
  accessModes: [ReadWriteMany]  # error immutable-field
  storageClassName: fast  # error immutable-field
  resources: {requests: {storage: 1Gi}}  # error immutable-field
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: respelled}
spec:
  accessModes: [ReadWriteOnce]
  volumeMode: Filesystem
  storageClassName: fast  # warning immutable-field
  resources: {requests: {storage: 1024Mi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: moved}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 2Gi}
  nfs: {server: files, path: /b}  # error immutable-field
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: changed}
provisioner: example.com/disk
reclaimPolicy: Delete
allowVolumeExpansion: true
parameters: {type: ssd}  # error immutable-field
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: changed}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: writer  # error immutable-field
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: changed}
value: 2  # error immutable-field
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: reordered}
spec: {scopes: [Terminating, BestEffort]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: changed}
spec: {controller: example.com/b}  # error immutable-field
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: changed}
handler: kata  # error immutable-field
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: stored-spelling, labels: {round: two}}
addressType: IPv6
endpoints:
  - addresses: ["2001:DB8::2"]  # warning invalid-value
