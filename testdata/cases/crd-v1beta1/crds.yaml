apiVersion: apiextensions.k8s.io/v1beta1  # warning deprecated-api
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  version: v1
  names: {kind: Widget, plural: widgets}
  validation:
    openAPIV3Schema:
      properties:
        size: {oneOf: [{type: string}, {type: integer}]}
        colour: {type: string, default: red}  # error invalid-crd
---
apiVersion: apiextensions.k8s.io/v1beta1  # warning deprecated-api
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  version: v1
  names: {kind: Gadget, plural: gadgets}
  validation:
    openAPIV3Schema:
      type: object
      properties:
        size: {minimum: 1}  # error invalid-crd
  preserveUnknownFields: false
