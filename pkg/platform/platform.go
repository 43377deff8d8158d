package platform

import (
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Platform is the OpenShift and Kubernetes of a cluster, or of the clusters that
// a catalog is for. The zero value means that neither is known.
type Platform struct {
	// OpenShift is zero for any other distribution of Kubernetes.
	OpenShift version.Minor
	// Kubernetes is zero if it is not known.
	Kubernetes axis.Version
}

// firstKubernetesMinor says where each OpenShift major starts: OpenShift 4.0 counts as Kubernetes 1.13.
var firstKubernetesMinor = map[uint64]uint64{4: 13, 5: 36}

// OpenShift returns the platform of an OpenShift minor. Each minor is built on the
// next Kubernetes, so that version is known for every minor of OpenShift 4 and 5.
func OpenShift(minor version.Minor) Platform {
	p := Platform{OpenShift: minor}
	if first, known := firstKubernetesMinor[minor.Major]; known {
		p.Kubernetes = axis.OfMinor(version.Minor{Major: 1, Minor: first + minor.Minor})
	}
	return p
}

// IsOpenShift reports whether the platform names an OpenShift version.
func (p Platform) IsOpenShift() bool { return p.OpenShift != version.Minor{} }

// NeedsBundleObjects reports whether the platform's console reads a bundle's
// description only from olm.bundle.object properties, as it does up to OpenShift 4.16.
func (p Platform) NeedsBundleObjects() bool {
	return p.OpenShift.Major == 4 && p.OpenShift.Minor <= 16
}

// Versions returns the versions that are known, for a question to a matrix.
func (p Platform) Versions() axis.Versions {
	versions := axis.Versions{}
	if p.IsOpenShift() {
		versions[axis.OpenShift] = axis.OfMinor(p.OpenShift)
	}
	if !p.Kubernetes.IsZero() {
		versions[axis.Kubernetes] = p.Kubernetes
	}
	return versions
}

// With returns the platform with its OpenShift and Kubernetes replaced by any that are given.
func (p Platform) With(given axis.Versions) Platform {
	versions := p.Versions().Merge(AddKubernetes(given))
	return Platform{OpenShift: versions[axis.OpenShift].Minor(), Kubernetes: versions[axis.Kubernetes]}
}

// AddKubernetes adds the Kubernetes that the given OpenShift is built on, unless a Kubernetes is given too.
func AddKubernetes(given axis.Versions) axis.Versions {
	kubernetes := OpenShift(given[axis.OpenShift].Minor()).Kubernetes
	if kubernetes.IsZero() {
		return given
	}
	return axis.Versions{axis.Kubernetes: kubernetes}.Merge(given)
}
