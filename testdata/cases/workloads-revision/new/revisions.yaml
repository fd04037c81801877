apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: changed}
revision: 1
data: {image: web:2}  # error immutable-field
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: substituted}
revision: 1
data: {image: "${IMAGE}"}
