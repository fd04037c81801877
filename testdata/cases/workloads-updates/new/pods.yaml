apiVersion: v1
kind: Pod
metadata: {name: allowed}
spec:
  activeDeadlineSeconds: 30
  enableServiceLinks: true
  securityContext: {}
  tolerations:
    - {key: a, operator: Exists}
    - {key: b, operator: Exists}
  containers:
    - name: web
      image: shop:2.0
      imagePullPolicy: Always
      stdin: false
      resources:
        limits: {cpu: 1}
        requests: {cpu: 1000m}
  volumes:
    - name: scratch
      emptyDir: {}
---
apiVersion: v1
kind: Pod
metadata: {name: refused}
spec:
  activeDeadlineSeconds: 90  # error immutable-field
  automountServiceAccountToken: false  # error immutable-field
  tolerations:
    - {key: b, operator: Exists}  # error immutable-field
  containers: [{name: web, image: shop:1.0}]
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  schedulingGates: [{name: example.com/quota}]
  nodeSelector:
    disk: fast
    pool: batch  # error immutable-field
  tolerations: [{operator: Exists}]  # error immutable-field
  containers: [{name: web, image: shop:1.0}]
