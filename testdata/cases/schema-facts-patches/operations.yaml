# A number is an index in a list and a key in a free-form map, whatever they are called.
- {op: add, path: /spec/data/0/key, value: b}
- {op: add, path: /spec/data/0/kye, value: b}  # error unknown-field
- {op: add, path: /spec/ports/80/target, value: api}
- {op: add, path: /spec/ports/80/tagret, value: api}  # error unknown-field
- {op: add, path: /metadata/labels/2030, value: 1}  # error type-mismatch
