apiVersion: v1
kind: ServiceAccount
metadata:
  name: olmcompat-check
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: olmcompat-check
rules:
  - apiGroups: [operators.coreos.com]
    resources: [subscriptions, operatorgroups]
    verbs: [list]
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions, installplans]
    verbs: [get]
  # istiod can be in any namespace, under any name.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  # Change this to your operator's resources that have spec.version. Also allow list on each kind that the matrix
  # names in an axis's find or a gate's done, and on clusterversions.config.openshift.io if its rows name OpenShift.
  - apiGroups: [meshlens.example.com]
    resources: [meshlenses]
    verbs: [list]
  # Needed only where Sail is installed.
  - apiGroups: [sailoperator.io]
    resources: [istios, istiorevisions]
    verbs: [list]
  # Needed only where OLM v1 is installed.
  - apiGroups: [olm.operatorframework.io]
    resources: [clusterextensions]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: olmcompat-check
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: olmcompat-check
subjects:
  - kind: ServiceAccount
    name: olmcompat-check
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: olmcompat-approve
rules:
  - apiGroups: [operators.coreos.com]
    resources: [installplans]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: olmcompat-approve
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: olmcompat-approve
subjects:
  - kind: ServiceAccount
    name: olmcompat-check
