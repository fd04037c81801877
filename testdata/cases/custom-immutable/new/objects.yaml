apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: changed}
spec:
  zone: west  # error immutable-field
  resourceID: b  # error immutable-field
  rules: [{a: z}]  # warning immutable-field
  guarded: b  # error immutable-field
  keys:
    vaultRef: {external: a}  # error immutable-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: harmless}
spec:
  resourceID: harmless
  class: plain
  note: b
  keys: {rotation: weekly}
  zone: "east"
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: added}
spec:
  zone: east  # warning immutable-field
  resourceID: other  # warning immutable-field
  keys:  # warning immutable-field
    vaultRef: {name: a}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: not-written-back
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
spec: {}  # error immutable-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: mode
  annotations:
    cnrm.cloud.google.com/state-into-spec: merge  # error immutable-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: moved
  annotations:
    cnrm.cloud.google.com/project-id: b  # warning immutable-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Barrel
metadata: {name: direct}
spec:
  zone: west  # warning immutable-field
  resourceID: b  # warning immutable-field
  keys: {rotation: weekly}
---
apiVersion: example.com/v1
kind: Jar
metadata: {name: other-vendor}
spec:
  zone: west  # warning immutable-field
  resourceID: b
  keys: {rotation: weekly}  # warning immutable-field
  memory: 1024Mi
---
apiVersion: compute.cnrm.cloud.google.com/v1
kind: ComputeDisk
metadata: {name: unmarked}
spec: {location: west}  # error immutable-field
---
apiVersion: compute.cnrm.cloud.google.com/v1
kind: ComputeTargetGRPCProxy
metadata: {name: stale-marker}
spec: {description: b}
