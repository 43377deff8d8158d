package upgrade

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// nothingInstalled stands in for the old release in a first install, which may find CRDs and resources in place.
var nothingInstalled = new(fbc.Bundle)

// applyCluster takes the refusals that were predicted from the bundles alone, and corrects them
// with what the cluster shows. Anything that it cannot check is added to the result.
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
		refusals = slices.DeleteFunc(refusals, isAboutInstallModes)
		refusals = append(refusals, a.checker.CheckInstallModes(next.entry, c.installModes())...)
	}
	for _, crd := range c.CRDs {
		shown := a.checker.CheckClusterStoredVersions(from, next.entry, crd.Group, crd.Kind, crd.StoredVersions)
		refusals = slices.DeleteFunc(refusals, func(r preflight.Refusal) bool {
			if r.Rule != diag.RuleCRDVersionRemoved || r.Scope != crd.Kind+"."+crd.Group {
				return false
			}
			// An earlier upgrade on the route may store a version that the cluster does not list yet.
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
