apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gauges.example.com
spec:
  group: example.com
  names:
    kind: Gauge
    plural: gauges
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: A Gauge measures the traffic of one mesh.
        properties:
          spec:
            properties:
              interval:
                description: |-
                  How many seconds lie between two readings.
                  It must be > 0.
                minimum: 1
                type: integer
            type: object
        type: object
    served: true
    storage: true
