apiVersion: v1
kind: Service
metadata: {name: changed}
spec:
  type: LoadBalancer
  clusterIP: 10.96.8.1
  loadBalancerClass: example.com/a
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: made-headless}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: pinned}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: unpinned}
spec: {clusterIP: 10.96.8.4, ports: [{port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: locked}
immutable: true
data:
  same: a
  changed: a
---
apiVersion: v1
kind: ConfigMap
metadata: {name: newly-locked}
immutable: false
data: {changed: a}
---
apiVersion: v1
kind: Secret
metadata: {name: retyped}
---
apiVersion: v1
kind: Secret
metadata: {name: respelled}
immutable: true
data: {a: YQ==}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: changed}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: slow
  resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: respelled}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: moved}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  nfs: {server: files, path: /a}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: changed}
provisioner: example.com/disk
allowVolumeExpansion: false
parameters: {type: hdd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: changed}
roleRef:
  kind: Role
  name: reader
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: changed}
value: 1
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: reordered}
spec: {scopes: [BestEffort, Terminating]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: changed}
spec: {controller: example.com/a}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: changed}
handler: runc
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: stored-spelling, labels: {round: one}}
addressType: IPv6
endpoints:
  - addresses: ["2001:DB8::2"]
