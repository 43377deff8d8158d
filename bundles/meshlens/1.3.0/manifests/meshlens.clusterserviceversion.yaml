apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: meshlens.v1.3.0
  annotations:
    alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens", "metadata": {"name": "main"}, "spec": {}}]'
    capabilities: Seamless Upgrades
    categories: Monitoring
    containerImage: registry.example.com/meshlens-operator:v1.3.0
    description: A dashboard for the traffic in an Istio mesh.
spec:
  version: 1.3.0
  displayName: MeshLens
  description: MeshLens draws the traffic in an Istio mesh. It is an example, and its images do not exist.
  keywords: [istio, dashboard]
  minKubeVersion: 1.25.0
  provider:
    name: The olmcompat project
  maintainers:
    - name: The olmcompat project
      email: meshlens@example.com
  links:
    - name: Documentation
      url: https://example.com/meshlens
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAzMiAzMiIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjMjU2M2ViIiBzdHJva2Utd2lkdGg9IjMiPjxjaXJjbGUgY3g9IjEzIiBjeT0iMTMiIHI9IjkiLz48cGF0aCBkPSJNMjAgMjBsOSA5Ii8+PC9zdmc+
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - name: meshlenses.meshlens.example.com
        kind: MeshLens
        version: v1
        displayName: MeshLens
        description: One MeshLens dashboard.
        specDescriptors:
          - path: version
            displayName: Version
            x-descriptors:
              - urn:alm:descriptor:com.tectonic.ui:select:default
              - urn:alm:descriptor:com.tectonic.ui:select:v1.2
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: meshlens-operator
          rules:
            - apiGroups: [meshlens.example.com]
              resources: [meshlenses, meshlenses/status]
              verbs: [get, list, watch, update, patch]
            - apiGroups: [apps]
              resources: [deployments]
              verbs: [get, list, watch, create, update, patch]
      deployments:
        - name: meshlens-operator
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: meshlens-operator
            template:
              metadata:
                labels:
                  app: meshlens-operator
              spec:
                serviceAccountName: meshlens-operator
                containers:
                  - name: operator
                    image: registry.example.com/meshlens-operator:v1.3.0
                    resources:
                      requests: {cpu: 10m, memory: 64Mi}
                    env:
                      - name: RELATED_IMAGE_server_default
                        value: registry.example.com/meshlens:v1.3.0
                      - name: RELATED_IMAGE_server_v1_2
                        value: registry.example.com/meshlens:v1.2.0
  relatedImages:
    - name: operator
      image: registry.example.com/meshlens-operator:v1.3.0
    - name: server_default
      image: registry.example.com/meshlens:v1.3.0
    - name: server_v1_2
      image: registry.example.com/meshlens:v1.2.0
