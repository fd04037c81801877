apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: example-0}
spec:
  accessModes: [ReadWriteOnce, ReadWriteOncePod]  # error conflicting-fields
  resources: {requests: {storage: 0}}  # error out-of-range
  dataSource: {kind: VolumeSnapshot, name: a}  # warning suspicious-value
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-1}
spec:  # error missing-field
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi, cpu: 1}  # error forbidden-field
  local: {path: /mnt}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-2}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  persistentVolumeReclaimPolicy: Recycle  # error conflicting-fields
  hostPath: {path: /}
  csi: {driver: a, volumeHandle: b}  # error conflicting-fields
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: example-3}
provisioner: example.com/disk
reclaimPolicy: Recycle  # error invalid-enum-value
allowedTopologies: [{}]  # error missing-field
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: example-4}
spec:
  tokenRequests: [{audience: a, expirationSeconds: 60}]  # error out-of-range
