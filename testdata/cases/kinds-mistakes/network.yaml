apiVersion: v1
kind: Service
metadata: {name: example-0}
spec:
  externalTrafficPolicy: Local  # error forbidden-field
  loadBalancerSourceRanges: [10.0.0.0/8]  # error forbidden-field
  ipFamilies: [IPv4, IPv6]  # error conflicting-fields
  ports:
    - {port: 80, name: http, nodePort: 30080}  # error forbidden-field
    - {port: 80, name: again}  # error duplicate-item
    - {port: 80, name: udp, protocol: UDP, targetPort: 0}
    - {port: 81}  # error missing-field
    - {port: 82, name: quoted, targetPort: "8080"}  # error invalid-name
    - {port: 83, name: lower, protocol: tcp}  # error invalid-enum-value
---
apiVersion: v1
kind: Service
metadata: {name: example-1}
spec:
  type: NodePort
  clusterIP: None  # error conflicting-fields
  externalIPs: [127.0.0.1]  # error invalid-value
  ports: [{port: 80, nodePort: 8080}]  # warning out-of-range
---
apiVersion: v1
kind: Service
metadata: {name: example-2}
spec: {type: ExternalName}  # error missing-field
---
apiVersion: v1
kind: Service
metadata: {name: example-3}
spec: {selector: {app: shop}}  # error missing-field
---
apiVersion: v1  # warning deprecated-api
kind: Endpoints
metadata: {name: example-4}
subsets:
  - addresses: [{ip: 169.254.0.1}]  # error invalid-value
  - ports: [{port: 80}]  # error missing-field
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: example-5}
addressType: IPv4
endpoints:
  - addresses: ["2001:db8::1"]  # error invalid-value
ports:
  - port: 80
  - port: 81  # error duplicate-item
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: example
  annotations: {kubernetes.io/ingress.class: nginx}  # error conflicting-fields
spec:
  ingressClassName: traefik
  rules:
    - host: 192.0.2.1  # error invalid-value
    - host: https://example.com  # error invalid-name
      http:
        paths:
          - path: /a//b  # error invalid-value
            pathType: Prefix
            backend: {service: {name: shop, port: {name: http, number: 80}}}  # error conflicting-fields
          - path: /b  # error missing-field
            backend: {service: {name: shop, port: {name: http, number: 0}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: example-7}
spec:
  controller: nginx  # error invalid-name
  parameters: {kind: Settings, name: a, namespace: b}  # error forbidden-field
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: example-8}
spec:
  podSelector:
    matchExpressions:
      - {key: a, operator: Exists, values: [b]}  # error forbidden-field
      - {key: a, operator: In}  # error missing-field
  ingress:
    - ports:
        - {port: 90, endPort: 80}  # error out-of-range
        - {port: http, endPort: 80}  # error forbidden-field
      from:
        - ipBlock: {cidr: 10.0.0.1}  # error invalid-format
        - ipBlock: {cidr: 10.0.0.1/8}  # error invalid-format
        - ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/8]}  # error invalid-value
        - {podSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}  # error conflicting-fields
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: example-9}
spec: {cidrs: [10.1.0.0/24, 10.2.0.0/24]}  # error duplicate-item
