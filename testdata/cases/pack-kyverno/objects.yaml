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
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: checks}
spec:
  generateExistingOnPolicyUpdate: false  # error forbidden-field
  mutateExistingOnPolicyUpdate: true
  rules:
    - name: shell  # error invalid-value
      match: {any: [{resources: {kinds: [v1/Pod/exec]}}]}
      validate: {deny: {}}
    - name: only-words
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: refused}  # error invalid-value
    - name: two-checks
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {pattern: {a: b}, podSecurity: {level: baseline}}  # error conflicting-fields
    - name: two-ways
      match:
        any: [{resources: {kinds: [Pod]}}]
        resources: {kinds: [Pod]}  # error invalid-value
      validate: {deny: {}}
    - name: no-targets
      match: {any: [{resources: {kinds: [Pod/binding]}}], resources: {}}
      mutate: {patchStrategicMerge: {a: b}}  # error invalid-value
    - name: audits-by-default
      match: {any: [{resources: {kinds: [Pod]}}]}
      verifyImages:
        - imageReferences: ["*"]  # error invalid-value
        - {imageReferences: ["*"], mutateDigest: false}
    - name: own-actions
      match: {any: [{resources: {kinds: [Pod]}}]}
      verifyImages:
        - {imageReferences: ["*"], failureAction: Enforce}
        - {imageReferences: ["*"]}
        - {imageReferences: ["*"], failureAction: Audit}  # error invalid-value
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: enforced}
spec:
  background: false
  validationFailureAction: Enforce
  rules:
    - name: shell
      match: {any: [{resources: {kinds: [Pod/exec]}}]}
      validate: {deny: {}}
    - name: signed
      match: {any: [{resources: {kinds: [Pod]}}]}
      verifyImages: [{imageReferences: ["*"]}]
