apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: meshed, labels: {pod-security.kubernetes.io/enforce: baseline, mesh: "on"}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: injector}
    webhooks:
      - name: inject.example.com
        namespaceSelector: {matchLabels: {mesh: "on"}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: accounts}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    objectSelector: {matchLabels: {app: report}}
  validations:
    - expression: has(object.spec.serviceAccountName)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: accounts}
spec: {policyName: accounts, validationActions: [Deny]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: owners}
spec:
  validationFailureAction: Enforce
  rules:
    - name: owner
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      validate:
        pattern: {metadata: {labels: {owner: "shop-*"}}}
    - name: add-owner
      match: {any: [{resources: {kinds: [ConfigMap], namespaces: [generated]}}]}
      mutate:
        patchStrategicMerge: {metadata: {labels: {+(owner): shop-eu}}}
    - name: unless-admin
      match: {any: [{resources: {kinds: [ServiceAccount]}}]}
      exclude: {any: [{clusterRoles: [cluster-admin]}]}
      validate:
        deny: {}
    - name: unique-host
      match: {any: [{resources: {kinds: [Service]}}]}
      context:
        - name: count
          apiCall: {urlPath: /api/v1/services, jmesPath: length(items)}
      validate:
        deny: {conditions: [{key: "{{ count }}", operator: GreaterThan, value: 10}]}
    - name: unguarded
      match: {any: [{resources: {kinds: [Lease]}}]}
      validate:
        deny: {conditions: [{key: "{{ request.object.spec.holderIdentity }}", operator: Equals, value: a}]}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: legacy, namespace: kyverno}
spec:
  exceptions: [{policyName: owners, ruleNames: [own*]}]
  match: {any: [{resources: {kinds: [ConfigMap], names: [legacy-*]}}]}
