apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsites.example.com}
spec:
  group: example.com
  names: {kind: XSite, plural: xsites}
  claimNames: {kind: Site, plural: sites}
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
