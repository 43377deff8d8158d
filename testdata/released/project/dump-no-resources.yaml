apiVersion: v1
kind: List
items:
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {namespace: operators, name: meshlens}
  spec: {name: meshlens, channel: stable, installPlanApproval: Manual}
  status: {installedCSV: meshlens.v1.4.0, currentCSV: meshlens.v2.1.0, installPlanRef: {name: install-7x2kq}}
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata: {namespace: operators, name: install-7x2kq}
  spec: {approved: false, clusterServiceVersionNames: [meshlens.v2.1.0]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: istio-system, name: istiod}
  spec: {template: {spec: {containers: [{name: discovery, image: "registry.example.com/istio/pilot:1.29.1"}]}}}
