vars:
  - name: APP
    objref: {apiVersion: apps/v1, kind: Deployment, name: web}
