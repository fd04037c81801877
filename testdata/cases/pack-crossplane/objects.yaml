apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: patched}
spec:
  mode: Resources
  patchSets: [{name: common, patches: []}]
  resources:
    # Its patches may supply what the base lacks, but no key that its kind lacks.
    - base:
        apiVersion: apps/v1
        kind: Deployment
        spec:
          replica: 1  # warning unknown-field
      patches:
        - type: PatchSet
          patchSetName: commons  # warning undefined-name
        - toFieldPath: spec.selector  # warning missing-field
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: stepless}
# The CRD has this rule too, and speaks alone.
spec:  # error cel-rule
  mode: Pipeline
