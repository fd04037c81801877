apiVersion: storage.cnrm.cloud.google.com/v1
kind: StorageBucket
metadata:
  name: logs
---
apiVersion: iam.cnrm.cloud.google.com/v1
kind: IAMServiceAccount
metadata:
  name: robot
