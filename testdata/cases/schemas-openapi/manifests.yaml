apiVersion: v1
kind: ConfigMap
metadata:
  name: field-of-a-later-release
budget: 1.5
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: required-is-not-trusted
colour: red  # error unknown-field
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: too-large
  labels:
    app: shop
spec:
  size: 11  # error out-of-range
  shape: round  # error unknown-field
