# A made-up OpenShift 4.19 cluster with three made-up operators, as "oc get -o yaml" prints it but with fewer fields.
apiVersion: v1
kind: List
items:
  - apiVersion: config.openshift.io/v1
    kind: ClusterVersion
    metadata: {name: version}
    status:
      desired: {version: 4.19.7}
      history: [{state: Completed, version: 4.19.7}]
  - apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: example-operators, namespace: openshift-marketplace}
    spec: {sourceType: grpc, image: "registry.example.com/index:v4.19"}

  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: backups, namespace: backups}
    spec:
      name: backups
      channel: stable
      installPlanApproval: Manual
      source: example-operators
      sourceNamespace: openshift-marketplace
    status:
      state: UpgradePending
      installedCSV: backups.v2.3.0
      currentCSV: backups.v2.4.0
      installPlanRef: {name: install-7x2kq, namespace: backups}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: install-7x2kq, namespace: backups}
    spec: {approval: Manual, approved: false, clusterServiceVersionNames: [backups.v2.4.0]}
    status: {phase: RequiresApproval}
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: backups.v2.3.0, namespace: backups}
    spec: {version: 2.3.0}
    status: {phase: Succeeded}
  - apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: backups, namespace: backups}
    status: {namespaces: [""]}

  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: certs, namespace: certs}
    spec:
      name: certs
      channel: stable-1
      installPlanApproval: Automatic
      source: example-operators
      sourceNamespace: openshift-marketplace
    status:
      state: AtLatestKnown
      installedCSV: certs.v1.8.0
      currentCSV: certs.v1.8.0
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: certs.v1.8.0, namespace: certs}
    spec: {version: 1.8.0}
    status: {phase: Succeeded}
  - apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: certs, namespace: certs}
    status: {namespaces: [""]}

  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: logs, namespace: logs}
    spec:
      name: logs
      channel: stable
      installPlanApproval: Automatic
      source: example-operators
      sourceNamespace: openshift-marketplace
    status:
      state: AtLatestKnown
      installedCSV: logs.v5.1.0
      currentCSV: logs.v5.1.0
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: logs.v5.1.0, namespace: logs}
    spec: {version: 5.1.0}
    status: {phase: Succeeded}
  - apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: logs, namespace: logs}
    status: {namespaces: [""]}
