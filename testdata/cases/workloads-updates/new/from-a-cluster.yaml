apiVersion: v1
kind: Pod
metadata:
  name: running
  labels: {app: shop}
spec:
  containers:
    - name: web
      image: shop:1.0
  volumes:
    - {name: scratch, emptyDir: {}}
