apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    tier: gold  # error immutable-field
data:  # error cel-rule
  region: west  # error immutable-field
  mode: slow
  schema: "1"
---
apiVersion: v1  # warning cel-rule
kind: ServiceAccount  # warning unusable-schema
metadata: {name: web}
