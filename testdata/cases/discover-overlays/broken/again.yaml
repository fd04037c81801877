apiVersion: v1
kind: ServiceAccount
metadata:
  name: web  # error duplicate-object
