apiVersion: v1
kind: Pod
metadata: {name: allowed}
spec:
  activeDeadlineSeconds: 60
  tolerations:
    - {key: a, operator: Exists}
  containers:
    - name: web
      image: shop
      resources:
        limits: {cpu: 1}
  volumes:
    - name: scratch
---
apiVersion: v1
kind: Pod
metadata: {name: refused}
spec:
  activeDeadlineSeconds: 60
  tolerations:
    - {key: a, operator: Exists}
  containers: [{name: web, image: shop:1.0}]
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  schedulingGates: [{name: example.com/quota}]
  nodeSelector:
    pool: web
  containers: [{name: web, image: shop:1.0}]
