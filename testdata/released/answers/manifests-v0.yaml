---
apiVersion: v1
kind: Namespace
metadata:
  name: meshlens
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: meshlens-catalog
  namespace: meshlens
spec:
  grpcPodConfig:
    securityContextConfig: restricted
  image: registry.example.com/catalog:latest
  sourceType: grpc
  updateStrategy:
    registryPoll:
      interval: 30m0s
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: meshlens
  namespace: meshlens
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: meshlens
  namespace: meshlens
spec:
  channel: stable-istio-1.29
  installPlanApproval: Automatic
  name: meshlens
  source: meshlens-catalog
  sourceNamespace: meshlens
