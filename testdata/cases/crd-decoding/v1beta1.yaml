# A keyword that is newer than the API adds nothing to the API's removal.
apiVersion: apiextensions.k8s.io/v1beta1  # error removed-api
kind: CustomResourceDefinition
metadata: {name: shelves.example.com}
spec:
  group: example.com
  version: v1
  names: {kind: Shelf, plural: shelves}
  preserveUnknownFields: false
  validation:
    openAPIV3Schema:
      type: object
      x-kubernetes-validations: [{rule: "true"}]
      requierd: []  # error unknown-field
