// Package cluster says whether a cluster's next operator upgrade is safe, and approves the ones that are.
//
// OLM does not know which version of the operand is installed, so no catalog can stop a subscriber of
// "stable" from moving to a release that has dropped theirs. Manual approval can: OLM then writes an
// InstallPlan for each upgrade, and waits. [Cluster.Check] gives that upgrade, and all that
// the cluster shows of the installation, to the assessment of pkg/upgrade. [Cluster.Approve] lets
// the safe ones go ahead. OLM v1 has no approval, so there [Cluster.Cap] limits the version range instead.
//
// With [Options.All] the same reading covers every operator, each in the catalog that it comes from, and needs no
// matrix. Check then also finds the problems on the way to a later OpenShift or to OLM v1, and
// [Cluster.Inventory] hands what was read to the commands that plan and mirror.
//
// Whatever cannot be established counts as not safe.
package cluster

import (
	"bytes"
	"context"
	"io"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/fileio"
)

const olmV1Group = "olm.operatorframework.io"

var (
	planKind      = kube.Kind{Group: installed.OLMGroup, Name: "InstallPlan"}
	extensionKind = kube.Kind{Group: olmV1Group, Name: "ClusterExtension"}
)

// Cluster is a live cluster, from [Connect], or a dump of one, from [ReadDump]. It is not safe for concurrent use.
type Cluster struct{ store store }

// store is a [kube.Client] or a [kube.Dump].
type store interface {
	kube.Store
	Definition(ctx context.Context, k kube.Kind) (kube.Object, error)
}

// Connect returns the cluster that [kube.Connect] chooses. It makes no request.
func Connect(kubeconfig, kubeContext string) (*Cluster, error) {
	client, err := kube.Connect(kubeconfig, kubeContext)
	if err != nil {
		return nil, err
	}
	return &Cluster{client}, nil
}

// ReadDump returns a cluster that has the objects which [kube.ReadDump] reads.
func ReadDump(r io.Reader, label string) (*Cluster, error) {
	dump, err := kube.ReadDump(r, label)
	if err != nil {
		return nil, err
	}
	return &Cluster{dump}, nil
}

// LoadDump is like [ReadDump], for a file.
func LoadDump(path string) (*Cluster, error) {
	data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	return ReadDump(bytes.NewReader(data), path)
}
