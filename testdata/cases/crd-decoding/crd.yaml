apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Store, plural: stores}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                a: {type: string, bogus: 1}  # error unknown-field
                b: {type: [string, "null"]}  # error type-mismatch
                c: string  # error type-mismatch
                d:
                  type: array
                  items:
                    type: object
                    x-order: 1
                    properties:
                      e: {type: string, const: a}  # warning unknown-field
                f: {type: object, additionalProperties: 1}  # error type-mismatch
      additionalPrinterColumns:
        - {name: A, type: string, jsonPath: .spec.a, priority: 3000000000}  # error invalid-value
  version: v1  # error unknown-field
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        url: https://example.com/convert
        caBundle: not base64  # error invalid-value
