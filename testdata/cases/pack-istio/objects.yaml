apiVersion: networking.istio.io/v1
kind: VirtualService  # warning missing-schema
metadata: {name: cart}
spec:
  hosts: ["*"]  # warning invalid-value
  http:
    - match:  # warning missing-field
        - uri:
            regex: ^/(?!admin).*  # warning invalid-format
    - route:  # warning invalid-value
        - destination: {host: cart, subset: v1}
        - destination:
            host: cart:8080  # warning invalid-value
            subset: v1.2  # warning invalid-format
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  servers:
    - hosts: [shop/*.example.com]
      port: {name: web, number: 80, protocol: HTTP}
      tls: {httpsRedirect: true}
    - hosts: ["*"]
      port:
        name: web  # warning duplicate-item
        number: 443
        protocol: HTTPS  # warning invalid-value
    - hosts: ["*"]
      port: {name: tcp, number: 5432, protocol: TCP}
