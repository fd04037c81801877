apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      storage: true
      selectableFields: [{jsonPath: .colour}]  # error invalid-crd
      schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}}}}
    - name: v2
      schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}}}}
