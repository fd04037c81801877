apiVersion: v1
kind: Pod
metadata:  # error missing-field
  name: web
spec:
  nodeName: one
  nodeSelector: {zone: east}  # error conflicting-fields
  containers:
    - name: web
      image: web:1
      resources: {limits: {memory: 1Gi}}
    - name: proxy  # error missing-field, error cel-rule
      image: proxy:latest
