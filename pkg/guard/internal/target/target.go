// Code generated from the root module by go generate. DO NOT EDIT.

package target

import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "regexp"

type Target struct {
	Name string

	OpenShift, Kubernetes version.Minor

	rank version.Minor
}

var versionInName = regexp.MustCompile(`^(?:(?:[A-Za-z][A-Za-z0-9]*[-_])+([vV]?\d+\.\d{1,3})|([vV]?\d.*))$`)

func Named(name string) Target {
	t := Target{Name: name}
	if match := versionInName.FindStringSubmatch(name); match != nil {
		t.rank, _ = version.ParseMinor(match[1] + match[2])
	}
	if kubernetes, isOpenShift := KubernetesUnder(t.rank); isOpenShift {
		t.OpenShift, t.Kubernetes = t.rank, kubernetes
	}
	return t
}

func KubernetesUnder(openshift version.Minor) (version.Minor, bool) {
	first, known := map[uint64]uint64{4: 13, 5: 36}[openshift.Major]
	return version.Minor{Major: 1, Minor: first + openshift.Minor}, known
}
