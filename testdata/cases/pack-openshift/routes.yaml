apiVersion: route.openshift.io/v1
kind: Route  # warning missing-schema
metadata: {name: shop}
spec:
  to: {kind: Deployment, name: shop}  # error invalid-enum-value
  tls: {termination: egde}  # error invalid-enum-value
---
apiVersion: route.openshift.io/v1
kind: Route
metadata: {name: defaulted}
spec:
  to: {kind: "", name: shop}
  tls: {termination: Edge, insecureEdgeTerminationPolicy: ""}
---
apiVersion: route.openshift.io/v1
kind: Rout  # error unknown-api
metadata: {name: shop}
