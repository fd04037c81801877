apiVersion: v1
kind: Service
metadata: {name: 3scale}  # error invalid-name
spec:
  externalIPs: [192.0.2.010]  # warning suspicious-value
  ports: [{port: 80}]
