# Its values do not clear those of its sibling, and a remote base may hold any object.
resources: [../base, "https://example.com/repo//extra?ref=v1"]
patches:
  - patch: |-
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
  - patch: |-
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: extra}, spec: {replicas: 2}}
