apiVersion: v1
kind: Pod
metadata:
  name: running
  uid: 5d0c7a52-7d0e-4d0b-9f3e-0c1a2b3c4d5e
spec:
  nodeName: node-1
  serviceAccountName: default
  tolerations: [{key: node.kubernetes.io/memory-pressure, operator: Exists}]
  containers:
    - name: web
      image: shop:1.0
      volumeMounts: [{name: kube-api-access, mountPath: /var/run/secrets}]
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: kube-api-access, projected: {}}
