apiVersion: example.com/v1
kind: Pool
metadata: {name: allowed}
spec:
  frozenWhenReady: true
  zone: a
  size: 6
  network: {name: one, tags: [b, a]}
  disks: [{name: c, class: ssd}, {name: b, class: hdd}]
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: refused}
spec:
  zone: b  # error immutable-field
  size: 4  # error cel-rule
  network:
    tags: [b, a]
    name: two  # error immutable-field
  disks:
    - name: b
      class: ssd  # error immutable-field
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: removed}
spec:  # error immutable-field
  size: 5
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: no-ratchet}
spec:
  size: 10  # error cel-rule
  disks: []
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: placeholder}
spec: {zone: a}
