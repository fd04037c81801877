apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: Balancer  # error invalid-enum-value
