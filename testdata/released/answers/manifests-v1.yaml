---
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata:
  name: meshlens-catalog
spec:
  source:
    image:
      pollIntervalMinutes: 30
      ref: registry.example.com/catalog:latest
    type: Image
---
apiVersion: v1
kind: Namespace
metadata:
  name: meshlens
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: meshlens-installer
  namespace: meshlens
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata:
  name: meshlens
spec:
  namespace: meshlens
  serviceAccount:
    name: meshlens-installer
  source:
    catalog:
      channels:
        - stable-istio-1.29
      packageName: meshlens
      selector:
        matchLabels:
          olm.operatorframework.io/metadata.name: meshlens-catalog
    sourceType: Catalog
