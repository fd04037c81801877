apiVersion: v1
kind: Pod
metadata:
  name: nulls-and-numbers
  creationTimestamp: null
  labels:
    empty: null
spec:
  activeDeadlineSeconds: 60.0
  terminationGracePeriodSeconds: 4294967296
  volumes: null
  containers:
    - name: app
      image: app:1
      args: [null]
      resources:
        limits: {cpu: 0.5, memory: 1e9, ephemeral-storage: " 1Gi "}
status:
  phase: Imagined
---
apiVersion: v1
kind: Secret
metadata:
  name: every-spelling-of-bytes
data:
  empty: ""
  absent: null
  stray-bits: YR==
  numbers: [104, 105]
  wrapped: |
    aGVsbG8g
    d29ybGQ=
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: six-digits
spec:
  renewTime: 2030-01-31T12:00:00.000000+01:00
---
apiVersion: apps/v1
kind: ControllerRevision
metadata:
  name: free-form
revision: 1
data:
  anything: [1, {goes: here}]
