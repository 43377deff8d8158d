// Package cluster tests olmcompat against a real etcd, kube-apiserver, opm serve,
// OLM v0's two operators and OLM v1's two. Start the tests with run.sh; otherwise
// they skip.
//
// There is no kubelet and no controller manager, so no pod runs. For OLM v0 the
// tests mark each Deployment as available, and serve bundles with their manifests
// inline, which spares it its unpack job. OLM v1 pulls real images, and does not
// wait for a Deployment.
package cluster
