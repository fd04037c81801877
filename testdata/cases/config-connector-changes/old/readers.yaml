apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: reader
spec:
  resourceRef:
    kind: StorageBucket
    name: logs
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: elsewhere
spec:
  resourceRef: {kind: StorageBucket, name: of-another-repository}
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMPolicyMember
metadata:
  name: robot
spec:
  resourceRef: {kind: BigQueryDataset, external: sales}
  memberFrom:
    serviceAccountRef: {name: robot}
