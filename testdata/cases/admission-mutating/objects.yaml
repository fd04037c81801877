apiVersion: v1
kind: Pod
metadata: {name: not-mutated, labels: {app: web}}  # error policy-violation
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: adds-an-owner, labels: {app: web}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: supplies-the-image, labels: {owner: shop}}
spec:
  containers: [{name: web}]
---
apiVersion: v1  # error policy-violation
kind: Pod
metadata: {name: atomic-list, labels: {owner: shop}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1  # error policy-violation
kind: Pod
metadata: {name: atomic-map, labels: {owner: shop}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: repeats-a-name, labels: {owner: shop}}
spec:
  containers: [{name: web, image: "web:1"}]  # error duplicate-item
---
apiVersion: v1
kind: Pod
metadata: {name: replaces-what-is-absent, labels: {app: web}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1  # error policy-violation
kind: Pod
metadata: {name: removes-what-is-dropped, labels: {owner: shop}}
spec:
  hostPID: false
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: tests-first, labels: {owner: shop}}
spec:
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1  # error policy-violation
kind: Pod
metadata: {name: unknown-field, labels: {owner: shop}}
spec:
  containers: [{name: web, image: "web:1"}]
