apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: larders.larder.example.com
spec:
  group: larder.example.com
  scope: Namespaced
  names:
    kind: Larder
    listKind: LarderList
    plural: larders
    singular: larder
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [database]
              properties:
                database:
                  type: object
                  properties:
                    version:
                      description: The major of PostgreSQL to run.
                      type: string
                      enum:
                        - "16"
                        - "15"
                        - "14"
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
