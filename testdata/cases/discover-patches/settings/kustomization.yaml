resources: ../base  # error type-mismatch
images:
  - name: web
    newTag: 1.20  # error type-mismatch
  - name: proxy
    newTag: 1.20.1
