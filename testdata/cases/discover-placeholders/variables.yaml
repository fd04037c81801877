apiVersion: v1
kind: Service
metadata:
  name: ${APP}
  labels:
    ${DOMAIN}/team: shop
spec:
  type: ${TYPE}
  ports:
    - name: web
      port: ${PORT}
    - name: admin
      port: ${ADMIN_PORT:=8080}
    - name: debug
      port: ${DEBUG_PORT:=80800}  # error out-of-range
