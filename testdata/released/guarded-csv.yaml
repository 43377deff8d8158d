apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: meshlens.v2.1.0
  annotations:
    alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens", "metadata": {"name": "main"}, "spec": {}}]'
    capabilities: Seamless Upgrades
    categories: Monitoring
    containerImage: registry.example.com/meshlens-operator:v2.1.0
    description: A dashboard for the traffic in an Istio mesh.
    olmcompat.guard.table: '{"schema":"olmcompat/guard/v1","package":"meshlens","release":"2.1.0","runs":"container","axes":[{"name":"istio","title":"Istio","by":"minor","step":1}],"support":[{"istio":"1.30"}],"gates":[{"from":">=1.4 <2.1.0","note":"1.4 migrates saved dashboards."}],"field":"spec.version","suppliesDefault":true,"streams":[{"name":"v1.2","works":"1.28..1.29"},{"name":"v2.0","works":"1.29..1.30"}]}'
spec:
  version: 2.1.0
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
              - urn:alm:descriptor:com.tectonic.ui:select:v2.0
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
        - serviceAccountName: meshlens-operator
          rules:
            - apiGroups: [sailoperator.io]
              resources: [istiorevisions, istios]
              verbs: [list, watch]
            - apiGroups: [apps]
              resources: [deployments]
              verbs: [list, watch]
            - apiGroups: [meshlens.example.com]
              resources: [meshlenses]
              verbs: [list, watch]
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
                    image: registry.example.com/meshlens-operator:v2.1.0
                    resources:
                      requests: {cpu: 10m, memory: 64Mi}
                    env:
                      - name: RELATED_IMAGE_server_default
                        value: registry.example.com/meshlens:v2.1.0
                      - name: RELATED_IMAGE_server_v1_2
                        value: registry.example.com/meshlens:v1.2.0
                      - name: RELATED_IMAGE_server_v2_0
                        value: registry.example.com/meshlens:v2.0.0
                  - name: olmcompat-guard
                    image: registry.example.com/meshlens-guard:v2.1.0
                    command: [olmcompat, guard]
                    env:
                      - name: POD_NAMESPACE
                        valueFrom:
                          fieldRef: {fieldPath: metadata.namespace}
                    startupProbe:
                      exec:
                        command: [olmcompat, guard, "--probe"]
                      periodSeconds: 2
                      timeoutSeconds: 20
                      failureThreshold: 1800
                    resources:
                      requests: {cpu: 5m, memory: 64Mi}
                    securityContext:
                      allowPrivilegeEscalation: false
                      capabilities:
                        drop: [ALL]
                      readOnlyRootFilesystem: true
                      runAsNonRoot: true
                      seccompProfile: {type: RuntimeDefault}
      permissions:
        - serviceAccountName: meshlens-operator
          rules:
            - apiGroups: [operators.coreos.com]
              resources: [clusterserviceversions, operatorconditions, subscriptions]
              verbs: [list, watch]
            - apiGroups: [events.k8s.io]
              resources: [events]
              verbs: [create]
  relatedImages:
    - name: operator
      image: registry.example.com/meshlens-operator:v2.1.0
    - name: server_default
      image: registry.example.com/meshlens:v2.1.0
    - name: server_v1_2
      image: registry.example.com/meshlens:v1.2.0
    - name: server_v2_0
      image: registry.example.com/meshlens:v2.0.0
    - name: olmcompat-guard
      image: registry.example.com/meshlens-guard:v2.1.0
