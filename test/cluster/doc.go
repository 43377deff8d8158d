// Package cluster tests olmcompat against a real etcd, kube-apiserver and opm serve, with OLM v0's
// two operators or OLM v1's two controllers. Start the tests with run.sh; otherwise they skip.
//
// Each test starts a cluster of its own. There is no kubelet, so no real pod runs. For OLM v0 the
// tests mark each Deployment as available, and serve bundles with their manifests inline, so that
// OLM needs no unpack job. OLM v1 pulls real images from a registry on loopback, and does not wait
// for a Deployment. The tests of the guard add Kubernetes' garbage collector and OLM's package
// server, and run the guard's container as a local process.
//
// Every long-running process is supervised. If one ends unexpectedly, its test and all that wait
// on its cluster fail at once, with the end of that process's log.
package cluster
