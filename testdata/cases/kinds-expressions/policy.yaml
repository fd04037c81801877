apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sizes}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}
  variables:
    - {name: is_small, expression: object.spec.replicas < 3}
    - {name: label, expression: "'a'"}
  validations:
    - expression: "object.spec.replicas <= 5"
    - expression: "request.namespace != 'a' && request.kind == request.requestKind"
    - expression: "'a' in request.userInfo.groups"
    - expression: "namespaceObject.metadata.labels.team == 'a'"
    - expression: "variables.is_small"
    - expression: "'a' in [variables.label, 'b']"
    - expression: "authorizer.group('').resource('pods').check('get').allowed()"
    - expression: "object.metadata.name.startswith('a')"  # error invalid-cel
    - expression: "len(object.spec.containers) > 1"  # error invalid-cel
    - expression: "object.metadata.name.matches('^(a')"  # error invalid-cel
    - expression: "request.userInfo.name == 'a'"  # error invalid-cel
    - expression: "request.kind == 'Pod'"  # error invalid-cel
    - expression: "namespaceObject.labels.team == 'a'"  # error invalid-cel
    - expression: "variables.is_smal"  # error invalid-cel
    - expression: "size(object.spec.containers)"  # error invalid-cel
    - expression: "object.kind in [1, 'a']"  # error invalid-cel
