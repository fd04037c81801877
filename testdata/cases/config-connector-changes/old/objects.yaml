apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: changed
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: removed
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: default-spelled-out
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata:
  name: merged
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: spelled-out
  annotations:
    cnrm.cloud.google.com/state-into-spec: absent
spec:
  resourceRef: {kind: Project, external: shop}
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: left-out
spec:
  resourceRef: {apiVersion: a/v1, kind: Project, external: shop}
