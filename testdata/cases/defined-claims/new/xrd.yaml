apiVersion: apiextensions.crossplane.io/v1  # warning deprecated-api
kind: CompositeResourceDefinition
metadata: {name: xsites.example.com}
spec:
  group: example.com
  names: {kind: XSite, plural: xsites}
  claimNames: {kind: Page, plural: sites}  # error breaking-crd-change
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition  # warning missing-schema
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.com/v1, kind: Xsite}  # warning unknown-api
  mode: Pipeline
  pipeline:
    - step: patch
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets: [{name: common}]
        resources:
          - patches:
              - {type: PatchSet, patchSetName: common}
              - {type: PatchSet, patchSetName: tags}  # warning undefined-name
