apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {app: web}
data: {region: east, mode: fast, schema: "2"}
