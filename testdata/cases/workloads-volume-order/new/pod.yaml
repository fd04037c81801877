apiVersion: v1
kind: Pod
metadata: {name: reordered}
spec:
  containers: [{name: app, image: app}]
  volumes: [{name: b}, {name: a}]
---
apiVersion: v1
kind: Pod
metadata: {name: changed}
spec:
  containers: [{name: app, image: app}]
  volumes: [{name: b}]  # error immutable-field
