apiVersion: v1
kind: Service
metadata: {name: example-0}
spec:
  type: LoadBalancer
  ports:
    - {name: tcp, port: 53}
    - {name: udp, port: 53, protocol: UDP}  # error conflicting-fields
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: example-1}
spec: {scaleTargetRef: {kind: Deployment, name: shop}, maxReplicas: 3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: example-2}
spec:
  podSelector: {matchExpressions: [{key: a, operator: In, values: [not a label value]}]}
