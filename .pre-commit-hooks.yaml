- id: crdlint
  name: crdlint
  description: Finds the staged Kubernetes manifests that a cluster would refuse
  entry: crdlint --force-exclude
  language: python
  types_or: [yaml, json]
  # What `crdlint .` reads. Those types alone cover more extensions, and dot files and folders.
  files: '(?i)\.(ya?ml|json)$'
  exclude: '(^|/)\.'
  # One process: crdlint uses all cores itself, and reads the CRDs once.
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: crdlint-pre-push
  name: crdlint (pre-push)
  description: Checks the pushed commits as updates of what the remote has
  entry: crdlint pre-push
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
