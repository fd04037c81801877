apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: audits.harbour.example.com}
spec:
  group: harbour.example.com
  scope: Namespaced
  names: {kind: Audit, plural: audits}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          frozenRef:
            type: object
            properties: &ways {name: {type: string}, external: {type: string}}
            x-kubernetes-validations: [{rule: self == oldSelf}]
          guardedRef:
            type: object
            properties: *ways
            x-kubernetes-validations: [{rule: has(self.name) != has(self.external)}]
---
apiVersion: harbour.example.com/v1
kind: Audit
metadata: {name: yearly}
frozenRef: {name: a, external: b}  # warning ref-conflict
guardedRef: {name: a, external: b}  # error cel-rule
