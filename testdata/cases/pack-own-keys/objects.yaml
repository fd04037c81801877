apiVersion: v1  # error missing-field
kind: Service
metadata:
  name: shop
  namespace: shop
  annotations:
    example.com/ttl: 1 day  # error invalid-format
spec:
  type: NodePort
  ports:
    - name: web  # error invalid-enum-value, error missing-field
      port: 80
      nodePort: 30080  # error forbidden-field
    - {name: metrics, port: 9090}
---
apiVersion: v1
kind: Service
metadata: {name: trial, namespace: sandbox}
spec:
  ports: [{name: web, port: 80}]
---
apiVersion: v1
kind: Secret
metadata: {name: timer, namespace: shop}
stringData:
  schedule: 0 hunter2 * * *  # error invalid-format
