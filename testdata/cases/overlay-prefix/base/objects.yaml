apiVersion: v1
kind: ConfigMap
metadata:
  name: Bad_Name  # error invalid-name
---
# The prefix gives this name the letter that it must start with.
apiVersion: v1
kind: ConfigMap
metadata:
  name: -settings
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: CHANGE_ME
  ports: [{port: 80}]
