# `subjects` has no merge key, so the overlay's list replaces this one and its mistake.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
  - {kind: Placeholder, name: nobody}
