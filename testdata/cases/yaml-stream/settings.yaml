# A broken document does not hide the others, and a repeated key does not hide other mistakes.
apiVersion: v1
kind: ConfigMap
metadata:
  name: broken
data:
  greeting: note: hello  # error yaml-syntax
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: repeated
  name: Repeated  # error duplicate-key, error invalid-name
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merged
  labels: &common
    team: shop
    tier: web
  annotations:
    <<: *common
    tier: batch
...
data:  # warning yaml-syntax
  lost: "true"
