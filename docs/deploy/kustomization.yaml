apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The namespace of the Subscription. Plans can be approved nowhere else.
namespace: operators
resources:
  - rbac.yaml
  - cronjob.yaml
