apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: example-0}
rules:
  - {resources: [pods], verbs: [get]}  # error missing-field
  - {nonResourceURLs: [/healthz], verbs: [get]}  # error forbidden-field
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: example-1}
roleRef: {kind: Role, name: a}  # error invalid-enum-value
subjects:
  - {kind: ServiceAccount, name: a}  # error missing-field
  - {kind: ServiceAccount, name: a, namespace: b, apiGroup: rbac.authorization.k8s.io}  # error forbidden-field
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: example-2}
webhooks:
  - name: example.com  # error invalid-name
    sideEffects: Some  # error invalid-enum-value
    admissionReviewVersions: [v2]  # error invalid-value
    timeoutSeconds: 60  # error out-of-range
    clientConfig: {url: "http://127.0.0.1"}  # error invalid-format
    rules:
      - apiGroups: ["*", apps]  # error conflicting-fields
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods/*, pods/log]  # error conflicting-fields
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: example-3}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [a]}]
  validations:
    - expression: object.spec.items.all(item, item.size < 5)
    - expression: object.spec.size <  # error invalid-cel
    - expression: self.spec.size < 5  # error invalid-cel
    - expression: object.spec.size < params.size  # error invalid-cel
    - expression: object.spec.enabled  # error invalid-cel
    - expression: "1"  # error invalid-cel
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: example-4}
spec:
  policyName: a
  validationActions: [Deny, Warn]  # error conflicting-fields
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: metrics}  # error invalid-name
spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: example-6}
spec:
  request: YQ==  # error invalid-format
  signerName: signer  # error invalid-name
  usages: [client auth]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: example-7}
spec:
  type: Limited
  limited:
    limitResponse: {type: Queue, queuing: {queues: 4, handSize: 6}}  # error invalid-value
