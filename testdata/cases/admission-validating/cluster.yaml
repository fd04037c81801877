apiVersion: v1
kind: Namespace
metadata: {name: prod, labels: {tier: prod}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: scale, namespace: prod}
data: {most: "3"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  variables:
    - {name: most, expression: int(params.data.most)}
    - {name: unread, expression: object.spec.nothing}
  validations:
    - expression: object.spec.replicas <= variables.most
      messageExpression: "'at most ' + string(variables.most) + ' replicas'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny]
  paramRef: {name: scale, parameterNotFoundAction: Deny}
  matchResources:
    namespaceSelector: {matchLabels: {tier: prod}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pods}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    objectSelector: {matchLabels: {checked: "yes"}}
  matchConditions:
    - {name: not-a-probe, expression: "!request.name.startsWith('probe-')"}
  validations:
    - expression: object.spec.containers.all(c, c.imagePullPolicy != 'Always')
      message: images must be pinned
    - expression: size(object.spec.containers.filter(c, has(c.resources.limits) && c.resources.limits.cpu == '500m')) == 0
      message: half a core is not offered
    - expression: "!has(object.metadata.annotations) || object.spec.hostPID == false"
    - expression: object.spec.restartPolicy.orValue('') == 'Always'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pods}
spec: {policyName: pods, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: services}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}
  validations:
    - {expression: "object.spec.type == 'ClusterIP'", message: services stay inside the cluster}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: services-in-prod}
spec:
  policyName: services
  validationActions: [Warn]
  matchResources:
    namespaceSelector: {matchLabels: {tier: prod}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: services}
spec: {policyName: services, validationActions: [Audit]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: secrets}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}
  validations:
    - expression: object.type == 'Opaque' || 'system:masters' in request.userInfo.groups
    - expression: "!has(object.data) || size(object.data.password) > 16"
      message: the password is too short
      messageExpression: "object.data.password + ' is too short'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: secrets}
spec: {policyName: secrets, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autoscalers}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE], resources: ["*"]}
  validations:
    - expression: object.spec.metrics.all(m, m.resource.target.averageUtilization <= 80)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autoscalers}
spec: {policyName: autoscalers, validationActions: [Deny]}
