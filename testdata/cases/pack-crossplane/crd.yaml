apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: compositions.apiextensions.crossplane.io}
spec:
  group: apiextensions.crossplane.io
  scope: Cluster
  names: {kind: Composition, plural: compositions}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                mode: {type: string}
                pipeline: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              x-kubernetes-validations:
                - {rule: "self.mode != 'Pipeline' || has(self.pipeline)", message: steps are needed}
