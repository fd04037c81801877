apiVersion: apps/v1
kind: Deployment
metadata:
  name: gone
$patch: delete
