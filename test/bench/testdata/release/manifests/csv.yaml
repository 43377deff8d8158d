apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: gauge.vVERSION
  annotations:
    alm-examples: |-
      [{"apiVersion": "example.com/v1", "kind": "Gauge", "metadata": {"name": "main"}, "spec": {"interval": 5}}]
    capabilities: Basic Install
    categories: Monitoring
    certified: "false"
    containerImage: registry.example.com/gauge-operator:vVERSION
spec:
  version: VERSION
  displayName: Gauge
  description: |
    Gauge measures the traffic of a service mesh & shows it as <b>graphs</b>.

    Create a Gauge in the namespace of the control plane to begin.
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA4IDgiPjxjaXJjbGUgY3g9IjQiIGN5PSI0IiByPSIzIi8+PC9zdmc+
    mediatype: image/svg+xml
  keywords: [mesh, metrics]
  maturity: stable
  minKubeVersion: 1.30.0
  provider:
    name: Example
  links:
  - name: Manual
    url: https://example.com/gauge
  maintainers:
  - name: Gauge maintainers
    email: gauge@example.com
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
    - name: gauges.example.com
      kind: Gauge
      version: v1
      displayName: Gauge
      description: A Gauge measures the traffic of one mesh, and keeps its readings for as long as it exists.
  relatedImages:
  - name: gauge
    image: registry.example.com/gauge:vVERSION
  install:
    strategy: deployment
    spec:
      clusterPermissions:
      - serviceAccountName: gauge-operator
        rules:
        - apiGroups: [example.com]
          resources: [gauges]
          verbs: [get, list, watch]
      deployments:
      - name: gauge-operator
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: gauge-operator
          template:
            metadata:
              labels:
                app: gauge-operator
            spec:
              serviceAccountName: gauge-operator
              containers:
              - name: operator
                image: registry.example.com/gauge-operator:vVERSION
                env:
                - name: ISTIO
                  value: "1.30"
