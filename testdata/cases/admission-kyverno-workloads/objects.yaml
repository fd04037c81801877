apiVersion: apps/v1
kind: Deployment
metadata: {name: only-its-pods, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:latest  # warning policy-violation
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: named, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:latest  # error policy-violation
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: passed-over, namespace: other}
spec:
  replicas: 1  # warning policy-violation
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: pods-refused, namespace: other}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: true  # error policy-violation
      containers:
        - name: web
          image: web:1
