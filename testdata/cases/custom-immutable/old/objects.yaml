apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: changed}
spec:
  zone: east
  resourceID: a
  rules: [{a: x}]
  guarded: a
  keys: {vaultRef: {name: a}}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: harmless}
spec:
  zone: east
  note: a
  keys: {rotation: daily}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: added}
spec: {}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: not-written-back
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
spec: {zone: east}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: mode
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: moved
  annotations:
    cnrm.cloud.google.com/project-id: a
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Barrel
metadata: {name: direct}
spec: {zone: east, resourceID: a, keys: {rotation: daily}}
---
apiVersion: example.com/v1
kind: Jar
metadata: {name: other-vendor}
spec: {zone: east, resourceID: a, keys: {rotation: daily}, memory: 1Gi}
---
apiVersion: compute.cnrm.cloud.google.com/v1
kind: ComputeDisk
metadata: {name: unmarked}
spec: {location: east}
---
apiVersion: compute.cnrm.cloud.google.com/v1
kind: ComputeTargetGRPCProxy
metadata: {name: stale-marker}
spec: {description: a}
