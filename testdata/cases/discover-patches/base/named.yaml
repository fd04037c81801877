# A sibling declares the variable.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: $(APP)
