apiVersion: v1
kind: Service
metadata: {name: kept}
spec:
  ports: [{port: 80, nodePort: 30080}]  # warning forbidden-field
  externalTrafficPolicy: Local  # warning forbidden-field
  healthCheckNodePort: 30081  # warning forbidden-field
  loadBalancerClass: example.com/lb  # warning forbidden-field
---
apiVersion: v1
kind: Service
metadata: {name: changed}
spec:
  ports: [{port: 80, nodePort: 30082}]  # error forbidden-field
---
apiVersion: v1
kind: Service
metadata: {name: never-valid}
spec:
  ports: [{port: 81, nodePort: 30080}]  # error forbidden-field
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec:
  type: ExternalName
  externalName: example.com
  clusterIP: None  # warning forbidden-field
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations: {kubernetes.io/ingress.class: nginx}  # warning conflicting-fields
spec:
  defaultBackend: {service: {name: web, port: {number: 80}}}
  ingressClassName: traefik
