apiVersion: v1
kind: ConfigMap
metadata:
  name: Shop_Settings  # error invalid-name
  namespace: shop.prod  # error invalid-name
  labels:
    Example.com/team: a  # error invalid-label
    version: 1.0+build  # error invalid-label
    empty: ""
  annotations:
    Example.com/team: any text at all
    a/b/c: x  # error invalid-label
  finalizers:
    - cleanup  # error invalid-name
    - orphan
    - foregroundDeletion  # error conflicting-fields
  ownerReferences:
    - {apiVersion: v1, kind: Pod, name: a, uid: "1", controller: true}
    - {apiVersion: v1, kind: Pod, name: b, uid: "2", controller: true}  # error conflicting-fields
    - {apiVersion: v1, kind: Pod, name: c}  # error missing-field
---
apiVersion: v1
kind: ConfigMap
metadata: {labels: {a: b}}  # error missing-field
---
apiVersion: v1
kind: ConfigMap
metadata: {generateName: settings.}  # error invalid-name
---
apiVersion: v1
kind: ConfigMap
metadata:
  generateName: settings-
  ownerReferences:
    - {apiVersion: v1, kind: Pod, name: a, uid: "1", controller: true}
    - {apiVersion: v1, kind: Pod, name: a, uid: "1", controller: true}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:Any Name"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop.prod  # error invalid-name
  labels:
    pod-security.kubernetes.io/enforce: Restricted  # error invalid-enum-value
    pod-security.kubernetes.io/enforce-version: "1.30"  # error invalid-value
