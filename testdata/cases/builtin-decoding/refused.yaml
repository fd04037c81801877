apiVersion: v1
kind: Pod
metadata:
  name: wrong-types
  creationTimestamp: 2030-01-31  # error invalid-format
  annotations:
    replicas: 3  # error type-mismatch
spec:
  Hostname: app  # error unknown-field
  colour: null  # error unknown-field
  priority: 2147483648  # error out-of-range
  hostPID: "true"  # error type-mismatch
  activeDeadlineSeconds: 1.5  # error type-mismatch
  containers:
    - name: app
      image: app:1
      command: run  # error type-mismatch
      resources:
        limits:
          cpu: true  # error type-mismatch
          memory: 1GB  # error invalid-format
          ephemeral-storage: ""  # error invalid-format
      livenessProbe:
        tcpSocket:
          port: 2147483648  # error out-of-range
      readinessProbe:
        tcpSocket:
          port: 80.5  # error type-mismatch
status:
  phase: 1  # error type-mismatch
---
apiVersion: v1
kind: Secret
metadata:
  name: not-bytes
data:
  unpadded: YQ  # error invalid-format
  url-alphabet: -_-_  # error invalid-format
  spaced: aGVs bG8=  # error invalid-format
  number: 1234  # error type-mismatch
  large: [256]  # error type-mismatch
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: other-digits
spec:
  renewTime: 2030-01-31T12:00:00Z  # error invalid-format
  acquireTime: 2030-01-31T12:00:00.0000000Z  # error invalid-format
