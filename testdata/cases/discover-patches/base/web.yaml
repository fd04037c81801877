apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: proxy, image: proxy:1}
        - {name: web, image: web:1}
      volumes:
        - {name: data, emptyDir: {}}
