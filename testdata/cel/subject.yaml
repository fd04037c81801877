# What `self` is in the expressions of this folder, and its schema.
schema:
  type: object
  required: [text]
  properties:
    text: {type: string, maxLength: 40}
    absent: {type: string, maxLength: 40}
    nothing: {type: string, maxLength: 40, nullable: true}
    count: {type: integer}
    ratio: {type: number}
    port: {x-kubernetes-int-or-string: true, maxLength: 10}
    share: {x-kubernetes-int-or-string: true, maxLength: 10}
    day: {type: string, format: date}
    at: {type: string, format: date-time}
    lowerAt: {type: string, format: date-time}
    wait: {type: string, format: duration}
    blob: {type: string, format: byte, maxLength: 40}
    plusBlob: {type: string, format: byte, maxLength: 40}
    namespace: {type: string, maxLength: 40}
    a-b.c/d__e: {type: integer}
    ints: {type: array, maxItems: 9, items: {type: integer}}
    noInts: {type: array, maxItems: 9, items: {type: integer}}
    noRatios: {type: array, maxItems: 9, items: {type: number}}
    holes: {type: array, maxItems: 9, items: {type: integer, nullable: true}}
    words: {type: array, maxItems: 9, items: {type: string, maxLength: 9}}
    set: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: integer}}
    labels: {type: object, maxProperties: 9, additionalProperties: {type: string, maxLength: 9, nullable: true}}
    noLabels: {type: object, maxProperties: 9, additionalProperties: {type: string, maxLength: 9}}
    inner: {type: object, properties: {a: {type: integer}, b: {type: object, properties: {c: {type: integer}}}}}
    objects:
      type: array
      maxItems: 9
      items:
        type: object
        x-kubernetes-preserve-unknown-fields: true
        properties: {a: {type: integer}, b: {type: integer, nullable: true}}
    keyed:
      type: array
      maxItems: 9
      items:
        type: array
        maxItems: 9
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [k]
        items: {type: object, required: [k], properties: {k: {type: string, maxLength: 9}, v: {type: integer}}}
value:
  text: héllo wörld
  nothing: null
  count: 3
  ratio: 2
  port: 80
  share: 50%
  day: "2024-02-29"
  at: "2024-02-29T23:30:00.250-01:00"
  lowerAt: "2024-02-29t23:30:00z"
  wait: 1d
  blob: aGk=
  plusBlob: "++++"
  namespace: team
  a-b.c/d__e: 1
  ints: [3, 1, 2]
  noInts: []
  noRatios: []
  holes: [1, null]
  words: [b, a]
  set: [1, 2]
  labels: {app: web, a__dash__b: x, none: null}
  noLabels: {}
  inner: {a: 1}
  objects: [{a: 1, x: 1}, {a: 1, x: 2}, {a: 1, z: 1}, {a: 1}, {a: 1, b: null}, {a: 1, b: 2}, {x: 1, a: 1}]
  keyed:
    - [{k: a, v: 1}, {k: b, v: 2}]
    - [{k: b, v: 2}, {k: a, v: 1}]
    - [{k: a, v: 9}, {k: c, v: 3}]
