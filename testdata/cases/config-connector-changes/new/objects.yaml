apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: changed
  annotations:
    cnrm.cloud.google.com/state-into-spec: merge  # error immutable-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:  # error immutable-field
  name: removed
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: default-spelled-out
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: merged
  annotations:
    cnrm.cloud.google.com/state-into-spec: merge  # warning immutable-field
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: spelled-out
  annotations:
    cnrm.cloud.google.com/state-into-spec: merge
spec:
  resourceRef: {apiVersion: a/v1, kind: Project, external: shop}
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: left-out
spec:
  resourceRef: {kind: Project, external: shop}  # error immutable-field
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: typo
spec:
  resourceRef:
    kind: StorageBuckett  # warning invalid-enum-value
    external: logs
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: conditional
spec:
  resourceRef: {kind: PubSubTopic, external: orders}
  condition: {title: weekdays}  # warning forbidden-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: ring
spec:
  lockRef:
    external: projects/shop/locations/eu/rings/main  # warning undocumented-value
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: regional
spec:
  lockRef: {external: projects/shop/regions/eu/rings/main/locks/a}
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: short
spec:
  lockRef: {external: main/a}
