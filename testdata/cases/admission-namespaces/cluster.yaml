apiVersion: v1
kind: Namespace
metadata:
  name: base
  labels:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/enforce-version: v1.28
---
apiVersion: v1
kind: Namespace
metadata:
  name: strict
  labels:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: capped}
spec:
  limits:
    - type: Container
      default: {cpu: 500m}
      max: {cpu: "1"}
      maxLimitRequestRatio: {cpu: "4"}
    - type: Pod
      max: {cpu: 1500m}
    - type: PersistentVolumeClaim
      min: {storage: 1Gi}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: counted}
spec:
  hard:
    requests.memory: 1Gi
    requests.storage: 10Gi
    services.nodeports: "1"
    count/cronjobs.batch: "0"
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: short-lived, namespace: counted}
spec:
  scopes: [Terminating]
  hard: {pods: "0"}
