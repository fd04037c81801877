apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: changed}
revision: 1
data: {image: web:1}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: substituted}
revision: 1
data: {image: web}
