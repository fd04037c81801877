apiVersion: v1
kind: Service
metadata: {name: example-0}
spec:
  type: LoadBalancer
  ports:
    - {name: tcp, port: 53}
    - {name: udp, port: 53, protocol: UDP}  # error conflicting-fields
---
apiVersion: policy/v1beta1  # warning deprecated-api
kind: PodSecurityPolicy
metadata: {name: example-1}
spec:
  seLinux: {rule: RunAsAny}
  runAsUser: {rule: MayRunAs}  # error invalid-enum-value
  fsGroup: {rule: MustRunAs, ranges: [{min: 9, max: 1}]}  # error out-of-range
  supplementalGroups: {rule: RunAsAny}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: example-2}
spec: {scaleTargetRef: {kind: Deployment, name: shop}, maxReplicas: 3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: example-3}
spec:
  podSelector: {matchExpressions: [{key: a, operator: In, values: [not a label value]}]}
