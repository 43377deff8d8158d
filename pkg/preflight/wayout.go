package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// WayOut says how a ClusterExtension gets past a hop that OLM v1 refuses: by
// stepping stones, of those releases that fit accepts, or else with the CRD check
// turned off. It is "" if there is no way. No channels stands for all.
func (c *Checker) WayOut(
	p *graph.Package,
	extension string,
	channels []string,
	from, to graph.Release,
	fit func(graph.Release) bool,
) string {
	if route := c.stones(p, channels, from, to, fit); len(route) > 1 {
		stones := route[:len(route)-1]
		way := fmt.Sprintf("go by way of %s: set spec.source.catalog.version to %s, and back when that is installed",
			textutil.List(version.Strings(stones)), textutil.Plural(len(stones), "it", "each in turn"))
		leftovers, _ := c.Route(p, graph.Subscription{OLM: graph.V1, Installed: &from}, route, platform.Platform{})
		for _, r := range leftovers {
			way += fmt.Sprintf("; on %s, first %s", r.From, r.Remedy())
		}
		return way
	}
	for _, r := range c.Step(p, graph.V1, from, to, platform.Platform{}) {
		if !r.Waivable() {
			return r.Remedy()
		}
	}
	return fmt.Sprintf(
		"once your resources fit the new schema, turn OLM's CRD check off for this hop alone with %s, and when %s is installed, on again with %s; then put spec.source.catalog.version back",
		SetCRDCheck(extension, false, to.String()),
		to,
		SetCRDCheck(extension, true, ""),
	)
}

// stones returns the fewest hops between two releases of which OLM v1 refuses none, or nil.
func (c *Checker) stones(
	p *graph.Package,
	channels []string,
	from, to graph.Release,
	fit func(graph.Release) bool,
) []graph.Release {
	followed := slices.DeleteFunc(
		p.Channels(),
		func(c *graph.Channel) bool { return len(channels) > 0 && !slices.Contains(channels, c.Name) },
	)
	open := slices.DeleteFunc(p.Releases(), func(r graph.Release) bool {
		return r.Name != to.Name && (r.Compare(from) <= 0 || r.Compare(to) > 0 || p.Deprecated(r.Name) || !fit(r))
	})
	slices.Reverse(open)
	for routes := [][]graph.Release{{from}}; len(routes) > 0; routes = routes[1:] {
		last := routes[0][len(routes[0])-1]
		if last.Name == to.Name {
			return routes[0][1:]
		}
		open = slices.DeleteFunc(open, func(next graph.Release) bool {
			reached := slices.ContainsFunc(
				followed,
				func(c *graph.Channel) bool { return c.Accepts(next.Name, last) },
			) &&
				len(c.Step(p, graph.V1, last, next, platform.Platform{})) == 0
			if reached {
				routes = append(routes, append(slices.Clone(routes[0]), next))
			}
			return reached
		})
	}
	return nil
}

// Remedy says what a cluster's administrator can do about a refusal that no setting lifts, or is "".
func (r Refusal) Remedy() string {
	switch r.Rule {
	case diag.RuleCRDVersionRemoved:
		if commands := r.Migration(); commands != nil {
			return fmt.Sprintf("migrate what is stored as %s, with %s", r.Lost[0], strings.Join(commands, " && "))
		}
		return fmt.Sprintf(
			"write every resource of %s anew under a release that stores a later version, and take %s out of the CRD's status.storedVersions",
			r.Object,
			r.Lost[0],
		)
	case diag.RuleInstallModeDropped:
		return "see that the OperatorGroup is of a kind that the new release supports"
	case diag.RuleSelectorChanged, diag.RuleImmutableChanged:
		if !strings.HasPrefix(r.Object, kindCRD) { // that would delete every resource
			return "delete " + r.Object + ", so that the upgrade creates it anew"
		}
	}
	return ""
}

// Migration returns the commands that make a cluster forget a version which the installed
// release no longer stores. It is nil for any other refusal, and where the CRD's name is not known.
func (r Refusal) Migration() []string {
	if r.Check != checkLeftover || r.Object == r.Scope {
		return nil
	}
	crd := kubectl.Object{Name: "customresourcedefinition/" + r.Object}
	before, after, _ := strings.Cut(`{"status":{"storedVersions":["*"]}}`, "*")
	// An update that changes nothing still rewrites a resource in the version that is stored now.
	all := kubectl.In("", "get", r.Object, "--all-namespaces", "-o")
	return []string{
		fmt.Sprintf(`{ test -z "$(%s name)" || %[1]s json | kubectl replace -f -; }`, all),
		kubectl.In(
			"",
			"patch",
			crd.Name,
			"--subresource=status",
			"--type=merge",
			"-p",
			before,
		) + crd.Value(
			".spec.versions[?(@.storage==true)].name",
		) + textutil.ShellCommand(
			after,
		),
	}
}

// SetCRDCheck is the command that turns a ClusterExtension's check of CRD changes on or off.
// Unless it is pinned already it needs a version, or every later hop goes unchecked too.
func SetCRDCheck(extension string, on bool, version string) string {
	enforcement := map[bool]string{true: "Strict", false: "None"}[on]
	members := `"install":` + kubectl.Nested(kubectl.Text(enforcement), "preflight", "crdUpgradeSafety", "enforcement")
	if version != "" {
		members += `,"source":` + kubectl.Nested(kubectl.Text(version), "catalog", "version")
	}
	return kubectl.Object{Name: "clusterextension/" + extension}.Patch(`{"spec":{` + members + "}}")
}
