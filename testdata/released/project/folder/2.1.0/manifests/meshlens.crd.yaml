apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: meshlenses.meshlens.example.com
spec:
  group: meshlens.example.com
  scope: Namespaced
  names:
    kind: MeshLens
    listKind: MeshLensList
    plural: meshlenses
    singular: meshlens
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
              properties:
                version:
                  description: The stream of MeshLens to run.
                  type: string
                  default: default
                  enum:
                    - default
                    - v1.2
                    - v2.0
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
