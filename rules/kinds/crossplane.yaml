# The fields that Crossplane adds to the schemas of an XRD. Which release a cluster runs is unknown,
# so the fields that only Crossplane 1 has are here too.
shared:
  - &text {type: string}
  - &labels {type: object, additionalProperties: *text}
  - &by-name {type: object, required: [name], properties: {name: *text}}
  - &by-labels {type: object, required: [matchLabels], properties: {matchLabels: *labels}}
  - &objects
    type: array
    items:
      type: object
      required: [apiVersion, kind]
      properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text}
  - &secret-store
    type: object
    required: [name]
    properties:
      name: *text
      configRef: {type: object, properties: {name: *text}}
      metadata: {type: object, properties: {labels: *labels, annotations: *labels, type: *text}}
  - &composition
    compositionRef: *by-name
    compositionSelector: *by-labels
    compositionRevisionRef: *by-name
    compositionRevisionSelector: *by-labels
    compositionUpdatePolicy: {type: string, enum: [Automatic, Manual]}

# The `spec` of a composite resource whose scope is Namespaced or Cluster.
modern:
  crossplane:
    type: object
    properties:
      <<: *composition
      resourceRefs: *objects

# The `spec` of a composite resource whose scope is LegacyCluster.
legacy:
  <<: *composition
  resourceRefs: *objects
  environmentConfigRefs: *objects
  publishConnectionDetailsTo: *secret-store
  claimRef:
    type: object
    required: [apiVersion, kind, namespace, name]
    properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text}
  writeConnectionSecretToRef:
    type: object
    required: [name, namespace]
    properties: {name: *text, namespace: *text}

# The `spec` of a claim.
claim:
  <<: *composition
  compositeDeletePolicy: {type: string, enum: [Background, Foreground]}
  publishConnectionDetailsTo: *secret-store
  writeConnectionSecretToRef: *by-name
  resourceRef:
    type: object
    required: [apiVersion, kind, name]
    properties: {apiVersion: *text, kind: *text, name: *text}

status:
  claimConditionTypes: {type: array, items: *text}
  connectionDetails: {type: object, properties: {lastPublishedTime: *text}}
  conditions:
    type: array
    items:
      type: object
      properties:
        type: *text
        status: *text
        reason: *text
        message: *text
        lastTransitionTime: {type: string, format: date-time}
        observedGeneration: {type: integer}
