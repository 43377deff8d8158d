apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: larder.v1.1.0
  annotations:
    alm-examples: '[{"apiVersion": "larder.example.com/v1", "kind": "Larder", "metadata": {"name": "main"}, "spec": {"database": {"version": "17"}}}]'
    capabilities: Seamless Upgrades
    categories: Database
    containerImage: registry.example.com/larder-operator:v1.1.0
    description: Runs PostgreSQL databases.
spec:
  version: 1.1.0
  displayName: Larder
  description: Larder runs PostgreSQL databases. It is an example, and its images do not exist.
  keywords: [postgresql, database]
  minKubeVersion: 1.28.0
  provider:
    name: The olmcompat project
  maintainers:
    - name: The olmcompat project
      email: larder@example.com
  links:
    - name: Documentation
      url: https://example.com/larder
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAzMiAzMiIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjMjU2M2ViIiBzdHJva2Utd2lkdGg9IjMiPjxwYXRoIGQ9Ik02IDRoMjB2MjRINnpNNiAxMmgyME02IDIwaDIwIi8+PC9zdmc+
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - name: larders.larder.example.com
        kind: Larder
        version: v1
        displayName: Larder
        description: One PostgreSQL database.
        specDescriptors:
          - displayName: Version
            path: database.version
            x-descriptors:
              - urn:alm:descriptor:com.tectonic.ui:select:17
              - urn:alm:descriptor:com.tectonic.ui:select:16
              - urn:alm:descriptor:com.tectonic.ui:select:15
              - urn:alm:descriptor:com.tectonic.ui:select:14
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: larder-operator
          rules:
            - apiGroups: [larder.example.com]
              resources: [larders, larders/status]
              verbs: [get, list, watch, update, patch]
            - apiGroups: [apps]
              resources: [statefulsets]
              verbs: [get, list, watch, create, update, patch]
      deployments:
        - name: larder-operator
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: larder-operator
            template:
              metadata:
                labels:
                  app: larder-operator
              spec:
                serviceAccountName: larder-operator
                containers:
                  - name: operator
                    image: registry.example.com/larder-operator:v1.1.0
                    resources:
                      requests: {cpu: 10m, memory: 64Mi}
                    env:
                      - name: RELATED_IMAGE_postgres_17
                        value: registry.example.com/postgres:17
                      - name: RELATED_IMAGE_postgres_16
                        value: registry.example.com/postgres:16
                      - name: RELATED_IMAGE_postgres_15
                        value: registry.example.com/postgres:15
                      - name: RELATED_IMAGE_postgres_14
                        value: registry.example.com/postgres:14
  relatedImages:
    - name: operator
      image: registry.example.com/larder-operator:v1.1.0
    - name: postgres_17
      image: registry.example.com/postgres:17
    - name: postgres_16
      image: registry.example.com/postgres:16
    - name: postgres_15
      image: registry.example.com/postgres:15
    - name: postgres_14
      image: registry.example.com/postgres:14
