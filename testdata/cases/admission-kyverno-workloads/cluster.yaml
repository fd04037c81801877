apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: without-autogen}
spec:
  validationFailureAction: Enforce
  rules:
    - name: pinned
      match: {any: [{resources: {kinds: [Pod], namespaces: [shop]}}]}
      validate:
        pattern: {spec: {containers: [{image: "!*:latest"}]}}
    - name: pinned-in-template
      match: {any: [{resources: {kinds: [Deployment], names: [named]}}]}
      validate:
        pattern: {spec: {template: {spec: {containers: [{image: "!*:latest"}]}}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: with-autogen}
spec:
  validationFailureAction: Enforce
  rules:
    - name: several
      match: {any: [{resources: {kinds: [ReplicaSet]}}]}
      validate:
        pattern: {spec: {replicas: ">1"}}
    - name: own-network
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        pattern: {spec: {=(hostNetwork): false}}
