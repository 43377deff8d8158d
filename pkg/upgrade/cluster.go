package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// nothingInstalled stands in for the old release in a first install, which may find CRDs and resources in place.
var nothingInstalled = new(fbc.Bundle)

// applyCluster corrects the refusals that were predicted for any cluster by what one cluster shows.
// It adds to the result what it could not check.
func (a *Assessor) applyCluster(
	s State, predicted []preflight.Refusal, next bundleFacts, result *Assessment,
) []preflight.Refusal {
	c := s.Cluster
	if c.TargetNamespaces == nil && len(c.CRDs) == 0 && len(c.Stored) == 0 {
		return predicted
	}
	refusals := slices.Clone(predicted)
	from := nothingInstalled
	if s.Installed != nil {
		from = a.factsOf(s, *s.Installed).entry
	}
	if c.TargetNamespaces != nil {
		refusals = append(slices.DeleteFunc(refusals, isAboutInstallModes), a.checkInstallModes(s, next.entry)...)
	}
	for _, crd := range c.CRDs {
		shown := a.checker.CheckClusterStoredVersions(from, next.entry, crd.Group, crd.Kind, crd.StoredVersions)
		refusals = slices.DeleteFunc(refusals, func(r preflight.Refusal) bool {
			if r.Rule != diag.RuleCRDVersionRemoved || r.Scope != crd.Kind+"."+crd.Group {
				return false
			}
			// After an earlier move, the CRD may have stored versions that it did not show.
			sameVersion := func(other preflight.Refusal) bool { return slices.Equal(other.Lost, r.Lost) }
			return len(s.Earlier) == 0 || slices.ContainsFunc(shown, sameVersion)
		})
		refusals = append(refusals, shown...)
	}
	if s.OLM != graph.V1 && next.hasManifests && next.unreadable == nil {
		for _, resource := range c.Stored {
			found, err := a.checker.CheckStoredResource(from, next.entry, resource.JSON)
			refusals = append(refusals, found...)
			result.addError(err)
		}
	}
	return refusals
}

func isAboutInstallModes(r preflight.Refusal) bool { return r.Rule == diag.RuleInstallModeDropped }

// checkInstallModes returns a refusal if a release does not work under the state's OperatorGroup. It compares
// the release with a stand-in that has just the modes in use, since the installed one may be absent or unknown.
func (a *Assessor) checkInstallModes(s State, to *fbc.Bundle) []preflight.Refusal {
	var modes []string
	for _, mode := range s.Cluster.installModes() {
		modes = append(modes, fmt.Sprintf(`{"type":%q,"supported":true}`, mode))
	}
	metadata := `{"installModes":[` + strings.Join(modes, ",") + "]}"
	if a.modeCache[metadata] == nil {
		a.modeCache[metadata] = &fbc.Bundle{
			Properties: []fbc.Property{{Type: "olm.csv.metadata", Value: []byte(metadata)}},
		}
	}
	var refusals []preflight.Refusal
	for _, r := range a.checker.CheckUpgrade(a.modeCache[metadata], to, s.platform()) {
		if isAboutInstallModes(r) {
			r.Reason = "it does not support " + textutil.List(r.Lost) + ", which the OperatorGroup needs"
			refusals = append(refusals, r)
		}
	}
	return refusals
}

// installModes returns the install modes that an operator needs in order to watch the target namespaces.
func (c *Cluster) installModes() []string {
	watchesOwn := slices.Contains(c.TargetNamespaces, c.Namespace)
	switch {
	case slices.Contains(c.TargetNamespaces, ""):
		return []string{"AllNamespaces"}
	case len(c.TargetNamespaces) > 1 && watchesOwn:
		return []string{"MultiNamespace", "OwnNamespace"}
	case len(c.TargetNamespaces) > 1:
		return []string{"MultiNamespace"}
	case watchesOwn:
		return []string{"OwnNamespace"}
	}
	return []string{"SingleNamespace"}
}
