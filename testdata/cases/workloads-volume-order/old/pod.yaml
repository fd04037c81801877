apiVersion: v1
kind: Pod
metadata: {name: reordered}
spec:
  containers: [{name: app, image: app}]
  volumes: [{name: a}, {name: b}]
---
apiVersion: v1
kind: Pod
metadata: {name: changed}
spec:
  containers: [{name: app, image: app}]
  volumes: [{name: a}]
