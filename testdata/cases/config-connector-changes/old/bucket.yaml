apiVersion: storage.cnrm.cloud.google.com/v1
kind: StorageBucket
metadata:
  name: logs
