apiVersion: v1
kind: Namespace
metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: only-forwards}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}
  validations:
    - expression: int(object.data.schema) >= int(oldObject.data.schema)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: only-forwards}
spec: {policyName: only-forwards, validationActions: [Deny]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-tokens}
spec:
  validationFailureAction: Enforce
  rules:
    - name: no-tokens
      match: {any: [{resources: {kinds: [ServiceAccount]}}]}
      validate:
        pattern: {automountServiceAccountToken: false}
