apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-if-not-present
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-ignore
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-label
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argo
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unmanaged
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: mutation
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merged
immutable: true
data: {size: small}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: resumed
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
immutable: true
data: {size: small}
---
apiVersion: v1
kind: Service
metadata:
  name: may-be-created
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
spec:
  ports: [{port: 80}]
