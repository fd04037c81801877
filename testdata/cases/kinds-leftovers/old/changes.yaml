apiVersion: v1
kind: Service
metadata: {name: kept}
spec:
  type: LoadBalancer
  ports: [{port: 80, nodePort: 30080}]
  externalTrafficPolicy: Local
  healthCheckNodePort: 30081
  loadBalancerClass: example.com/lb
---
apiVersion: v1
kind: Service
metadata: {name: changed}
spec:
  type: NodePort
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: never-valid}
spec:
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec:
  clusterIP: None
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations: {kubernetes.io/ingress.class: nginx}
spec:
  defaultBackend: {service: {name: web, port: {number: 80}}}
