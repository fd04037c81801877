apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
data:
  count: 3
