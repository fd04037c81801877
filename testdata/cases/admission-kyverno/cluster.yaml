apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: images}
spec:
  validationFailureAction: Enforce
  rules:
    - name: pinned
      match: {any: [{resources: {kinds: [Pod], namespaces: [shop-*]}}]}
      validate:
        message: an image that is never pulled needs a tag
        pattern:
          spec:
            =(volumes):
              - X(hostPath): "null"
            containers:
              - (imagePullPolicy): Never
                image: "*:* & !*:latest"
    - name: registry
      match: {any: [{resources: {kinds: [Pod], namespaces: [shop-*]}}]}
      context:
        - name: allowed
          variable: {value: [docker.io, "*.example.com"]}
      validate:
        foreach:
          - list: images.containers.*
            deny:
              conditions:
                all:
                  - key: "{{ element.registry }}"
                    operator: AnyNotIn
                    value: "{{ allowed }}"
                    message: "{{ element.registry }} is not one of ours"
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: claims}
spec:
  rules:
    - name: size
      match: {any: [{resources: {kinds: [PersistentVolumeClaim]}}]}
      exclude: {any: [{resources: {selector: {matchLabels: {size: "*large"}}}}]}
      preconditions:
        any:
          - {key: "{{ request.object.metadata.labels.tier || '' }}", operator: NotEquals, value: archive}
      validate:
        failureAction: Enforce
        anyPattern:
          - spec: {resources: {requests: {storage: 1Gi-10Gi}}}
          - metadata: {annotations: {example.com/approved-*: "?*"}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: standards}
spec:
  rules:
    - name: baseline
      match: {any: [{resources: {kinds: [Pod], namespaces: [agents]}}]}
      validate:
        failureAction: Enforce
        podSecurity:
          level: baseline
          version: v1.24
          exclude:
            - {controlName: Capabilities, images: ["agent:*"]}
    - name: restricted
      match: {any: [{resources: {kinds: [Pod], namespaces: [vaults]}}]}
      validate:
        failureAction: Enforce
        podSecurity:
          level: restricted
          version: v1.21
          exclude:
            - controlName: Privilege Escalation
              images: ["vault:*"]
              restrictedField: spec.containers[*].securityContext.allowPrivilegeEscalation
              values: ["true"]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: ports}
spec:
  rules:
    - name: named
      match: {any: [{resources: {kinds: [v1/Service]}}]}
      validate:
        failureAction: Enforce
        message: every port has a name
        cel:
          expressions:
            - expression: object.spec.ports.all(port, has(port.name))
---
apiVersion: policies.kyverno.io/v1alpha1
kind: ValidatingPolicy
metadata: {name: no-shared-processes}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  validations:
    - expression: "!object.spec.?shareProcessNamespace.orValue(false)"
      message: containers keep their processes apart
