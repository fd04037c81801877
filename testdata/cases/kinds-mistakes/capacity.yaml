apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: example-0}
spec:
  scaleTargetRef: {kind: Deployment, name: shop}  # error missing-field
  minReplicas: 5
  maxReplicas: 3  # error out-of-range
  metrics:
    - type: Resource
      pods: {}  # error forbidden-field
    - type: Resource
      resource: {name: cpu, target: {type: Value, value: 1}}  # error missing-field
  behavior:
    scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 3600}]}  # error out-of-range
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: example-1}
spec:
  minAvailable: "1"  # error invalid-value
  maxUnavailable: 1  # error conflicting-fields
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: example-2}
value: 2000000000  # error out-of-range
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: example-3}
spec:
  hard:
    request.cpu: 1  # error invalid-name
    pods: 1.5  # error invalid-value
    services: 1
  scopes: [Terminating]  # error conflicting-fields
---
apiVersion: v1
kind: LimitRange
metadata: {name: example-4}
spec:
  limits:
    - type: Container
      default: {cpu: 2}  # error out-of-range
      max: {cpu: 1500m}
    - type: Pod
      default: {cpu: 1}  # error forbidden-field
    - type: PersistentVolumeClaim  # error missing-field
---
apiVersion: v1
kind: Node
metadata: {name: example-5}
spec:
  taints:
    - {key: a, effect: NoSchedule}
    - {key: a, effect: NoSchedule, value: b}  # error duplicate-item
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: example-6}
spec:
  devices:
    requests:
      - name: gpu
        exactly: {deviceClassName: gpu, allocationMode: All, count: 2}  # error forbidden-field
    constraints:
      - {requests: [nic], matchAttribute: example.com/numa}  # error undefined-name
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: example-7}
spec:
  taint: {key: example.com/broken, effect: PreferNoSchedule}  # error invalid-enum-value
---
apiVersion: scheduling.k8s.io/v1beta1  # warning unknown-api
kind: PodGroup
metadata: {name: example-8}
spec:
  schedulingPolicy: {gang: {minCount: 0}}  # error out-of-range
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: example-9}
rules:
  - null  # error missing-field
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: wrong-units}
spec:
  hard:
    requests.memory: 512m  # warning suspicious-value
    limits.cpu: 200Mi  # warning suspicious-value
    requests.storage: 1Gi
