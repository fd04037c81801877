apiVersion: policy/v1beta1  # error removed-api
kind: PodSecurityPolicy
metadata:
  name: removed
---
apiVersion: v1  # warning deprecated-api
kind: Endpoints
metadata:
  name: deprecated
---
apiVersion: app/v1  # error unknown-api
kind: Deployment
metadata:
  name: misspelled-group
---
apiVersion: apps/v1
kind: Fleet  # error unknown-api
metadata:
  name: no-such-kind
---
apiVersion: storage.k8s.io/v1
kind: Fleet  # warning unknown-api
metadata:
  name: perhaps-newer
