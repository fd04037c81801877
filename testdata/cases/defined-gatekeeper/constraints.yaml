apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ReplicaLimit
metadata: {name: small}
spec:
  enforcementAction: warn
  match:
    kinds: [{apiGroups: [apps], kinds: [Deployment]}]
    namespace: [shop]  # error unknown-field
  parameters:
    most: ten  # error type-mismatch
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Registries
metadata: {name: own}
spec:
  parameters:
    hosts: [registry.example.com]
    undeclared: true
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ReplicaLimit
metadata: {name: trial}
spec:
  enforcementAction: dryRun  # warning invalid-enum-value
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ReplicaLimit
metadata: {name: scoped}
spec:  # warning missing-field
  enforcementAction: scoped
