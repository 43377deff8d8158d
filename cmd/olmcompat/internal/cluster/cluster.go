// Package cluster says whether a cluster's next operator upgrade is safe, and
// approves the ones that are.
//
// OLM does not know which operand is installed, so no catalog can stop a
// subscriber of "stable" from moving to a release that has dropped theirs.
// Manual approval can: OLM then writes an InstallPlan for each hop, and waits.
// [Cluster.Check] judges that hop by the matrix, against every version that
// runs and the stream of each of the operator's resources, and
// [Cluster.Approve] lets the safe ones go ahead.
//
// Whatever cannot be established counts as not safe.
package cluster

import (
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// Cluster is a live cluster, from [Connect], or a dump of one, from [ReadDump].
type Cluster struct{ store kube.Store }

const olmV1Group = "olm.operatorframework.io"

var (
	planKind      = kube.Kind{Group: installed.OLMGroup, Name: "InstallPlan"}
	extensionKind = kube.Kind{Group: olmV1Group, Name: "ClusterExtension"}
)
