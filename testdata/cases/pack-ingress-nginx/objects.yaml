apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: annotated
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 10Mi  # warning invalid-value
    nginx.ingress.kubernetes.io/proxy-read-timeout: 60s  # warning invalid-value
    nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8 192.0.2.1  # warning invalid-value
    nginx.ingress.kubernetes.io/backend-protocol: https
    nginx.ingress.kubernetes.io/ssl-redirect: "False"
spec:
  ingressClassName: internal
  rules:
    - http:
        paths:
          - {path: "/(a|b)", pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}  # warning invalid-value
          - {path: "/(c|d)", pathType: ImplementationSpecific, backend: {service: {name: a, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: by-class}
spec:
  ingressClassName: nginx
  rules:
    - http:
        paths:
          - {path: "/(a|b)", pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}  # warning invalid-value
          - {path: "/(c|d)", pathType: ImplementationSpecific, backend: {service: {name: a, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: other-controller}
spec:
  ingressClassName: traefik
  rules:
    - http:
        paths:
          - {path: "/(a|b)", pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}
          - {path: "/(c|d)", pathType: ImplementationSpecific, backend: {service: {name: a, port: {number: 80}}}}
