# The fields that Gatekeeper gives the `spec` of every constraint, beside `parameters`.
shared:
  - &text {type: string}
  - &texts {type: array, items: *text}
  - &glob
    type: string
    pattern: ^\*?[-:a-z0-9]*\*?$
  - &selector
    type: object
    properties:
      matchLabels: {type: object, additionalProperties: *text}
      matchExpressions:
        type: array
        items:
          type: object
          required: [key, operator]
          properties: {key: *text, operator: *text, values: *texts}

spec:
  enforcementAction: {type: string, default: deny}
  scopedEnforcementActions:
    type: array
    items:
      type: object
      properties:
        action: *text
        enforcementPoints: {type: array, items: {type: object, properties: {name: *text}}}
  match:
    type: object
    properties:
      kinds: {type: array, items: {type: object, properties: {apiGroups: *texts, kinds: *texts}}}
      name: *glob
      namespaces: {type: array, items: *glob}
      excludedNamespaces: {type: array, items: *glob}
      labelSelector: *selector
      namespaceSelector: *selector
      scope: *text
      source: {type: string, enum: [All, Generated, Original]}
