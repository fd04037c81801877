apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: project-is-filled-in}
spec:
  vaultRef: {name: main, namespace: keys}
  days: [MON]
  sizeGb: 10
  autoSize: false
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: both}
spec:
  projectRef: {name: a, external: b}  # error ref-conflict
  vaultRef: {namespace: a, external: b}  # error ref-conflict
  looseRef: {name: a, external: b}  # warning ref-conflict
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: neither}
spec:
  projectRef: {}  # error ref-incomplete
  vaultRef: {namespace: keys}  # error ref-incomplete
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: misspelled}
spec:
  vaultRef: {nmae: main}  # error unknown-field
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Crate
metadata: {name: prose}
spec:
  tier: CLOD  # warning undocumented-value
  days:
    - SUN  # warning undocumented-value
  sizeGb: 10
  autoSize: true  # warning conflicting-fields
---
apiVersion: storage.cnrm.cloud.google.com/v1
kind: Barrel
metadata: {name: direct}
spec: {}  # warning missing-field
