apiVersion: kyverno.io/v1
kind: ClusterPolicy  # warning missing-schema
metadata: {name: scanned}
spec:
  background: true
  rules:
    - name: owner
      match:
        any:
          - resources: {kinds: [Service]}
            clusterRoles: [admin]  # error forbidden-field
      validate:
        message: "{{ request.userInfo.username }} may not"  # error invalid-value
        deny: {}
      mutate: {}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: on-request}
spec:
  background: false
  rules:
    - name: owner
      match:
        any:
          - resources: {kinds: [Service]}
            clusterRoles: [admin]
      validate:
        message: "{{ request.userInfo.username }} may not"
        deny: {}
      mutate: {}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: twice, namespace: shop}
spec:
  rules:
    - name: both  # error invalid-value
      match:
        resources:
          kinds: [Pod]
          namespaces: [shop]  # error forbidden-field
      validate: {deny: {}}
      mutate: {patchStrategicMerge: {}}
    - name: both  # error duplicate-item
      match: {resources: {kinds: [Pod]}}
      validate:
        cel:
          expressions:
            - expression: object.spec ==  # warning invalid-format
