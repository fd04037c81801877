apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: timers.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Timer, plural: timers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            every: {type: string, pattern: '^([0-9]+[smh])+$'}
            keep: {type: string, pattern: '^([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?$'}
            label: {type: string, pattern: '^[a-z0-9]+$'}
            target:
              type: string
              x-kubernetes-validations: [{rule: self == oldSelf}]
