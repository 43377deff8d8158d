// Package cluster tests olmcompat against a real etcd, kube-apiserver, opm serve
// and OLM v0's two operators. Start the tests with run.sh; otherwise they skip.
//
// There is no kubelet and no controller manager, so no pod runs: the tests mark
// each Deployment as available, and serve bundles with their manifests inline,
// which spares OLM its unpack job.
package cluster
