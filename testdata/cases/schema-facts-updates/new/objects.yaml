# What is a quantity, and which maps have free keys, is the schema's to say.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: striped}
provisioner: example.com/disk
parameters:
  divisor: 1k  # error immutable-field
---
apiVersion: v1
kind: Pod
metadata: {name: flex}
spec:
  containers: [{name: app, image: "app:1"}]
  volumes:
    - name: data
      flexVolume:
        driver: example.com/disk
        options:
          size: large
          readonly: ""  # error immutable-field
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: snapshot}
revision: 1
data:
  limits:
    memory: 1024Mi  # error immutable-field
---
apiVersion: example.com/v1
kind: Store
metadata: {name: main}
spec:
  disk:  # warning immutable-field
    size: 1024Mi
    zone: west
