apiVersion: apps/v1
kind: Deployment
metadata: {name: many, namespace: prod}
spec:
  replicas: 4  # error policy-violation
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: one-by-default, namespace: prod}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: not-selected}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: unpinned, labels: {checked: "yes"}}
spec:
  containers:
    - {name: first, image: "web:1"}
    - name: second  # error policy-violation
      image: web
    - {name: third, image: "web:1"}
---
apiVersion: v1
kind: Pod
metadata: {name: probe-1, labels: {checked: "yes"}}
spec:
  containers: [{name: web, image: web}]
---
apiVersion: v1
kind: Pod
metadata: {name: half, labels: {checked: "yes"}}
spec:
  containers:
    - name: web
      image: web:1
      resources:
        limits:
          cpu: 0.5  # error policy-violation
    - {name: other, image: "web:1"}
---
apiVersion: v1
kind: Pod
metadata: {name: false-is-dropped, labels: {checked: "yes"}, annotations: {a: b}}
spec:  # error policy-violation
  hostPID: false
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: good, labels: {checked: "yes"}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Service
metadata: {name: warned, namespace: prod}
spec:
  type: NodePort  # warning policy-violation
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: audited}
spec:
  type: NodePort  # info policy-violation
  ports: [{port: 80}]
---
apiVersion: v1  # info policy-unevaluated
kind: Secret
metadata: {name: only-for-admins}
type: example.com/token
---
apiVersion: v1
kind: Secret
metadata: {name: short}
data:
  password: aHVudGVyMg==  # error policy-violation
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: converted}
spec:  # error policy-violation
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  targetCPUUtilizationPercentage: 90
