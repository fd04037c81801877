apiVersion: example.com/v1
kind: Pool
metadata: {name: allowed}
spec:
  zone: a
  size: 5
  network: {tags: [a, b], name: one}
  disks: [{name: a, class: ssd}, {name: b, class: hdd}]
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: refused}
spec:
  zone: a
  size: 5
  network: {tags: [a, b], name: one}
  disks: [{name: a, class: ssd}, {name: b, class: hdd}]
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: removed}
spec:
  zone: a
  size: 5
  network: {tags: [a, b], name: one}
  disks: [{name: a, class: ssd}, {name: b, class: hdd}]
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: no-ratchet}
spec: {size: 10}
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: placeholder}
spec: {zone: "${ZONE}"}
