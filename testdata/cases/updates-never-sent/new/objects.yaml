apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-if-not-present
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-ignore
  annotations: {kustomize.toolkit.fluxcd.io/ssa: ignore}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-label
  labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argo
  annotations: {argocd.argoproj.io/hook: Skip}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unmanaged
  annotations: {configmanagement.gke.io/managed: disabled}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: mutation
  annotations: {client.lifecycle.config.k8s.io/mutation: ignore}
immutable: true
data: {size: large}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merged
  annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}
immutable: true
data: {size: large}  # error immutable-field
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: resumed
immutable: true
data: {size: large}  # warning immutable-field
---
apiVersion: v1
kind: Service
metadata:
  name: may-be-created
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
spec:
  ports: [{port: 80000}]  # error out-of-range
