# Nothing applies it.
apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: web
