package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Workaround tells an administrator how to get a ClusterExtension past an upgrade that OLM v1 refuses. It prefers
// a path through intermediate releases that usable accepts, in the given channels or, if there are none, in any.
// Otherwise it gives a remedy, or the commands that turn the CRD check off. It returns "" if there is no way.
func (c *Checker) Workaround(
	p *graph.Package,
	extension string,
	channels []string,
	from, to graph.Release,
	on platform.Platform,
	usable func(graph.Release) bool,
) string {
	if path := c.shortestAcceptedPath(p, channels, from, to, on, usable); len(path) > 1 {
		stops := path[:len(path)-1]
		advice := fmt.Sprintf("go by way of %s: set spec.source.catalog.version to %s, and back when that is installed",
			textutil.List(version.Strings(stops)), textutil.Plural(len(stops), "it", "each in turn"))
		// Each upgrade is accepted on its own, but versions that were stored on the way may need a migration.
		installed, history := from, []*fbc.Bundle{c.CatalogEntry(p, from)}
		for _, release := range path {
			next := c.CatalogEntry(p, release)
			for _, r := range c.CheckEarlierStoredVersions(history, next) {
				advice += fmt.Sprintf("; on %s, first %s", installed, r.Remedy())
			}
			installed, history = release, append(history, next)
		}
		return advice
	}
	for _, r := range c.checkStep(p, graph.V1, from, to, on) {
		if !r.OnlyCRDCheck() {
			return r.Remedy()
		}
	}
	return fmt.Sprintf("once your resources fit the new schema, turn OLM's CRD check off "+
		"for this upgrade alone with %s, "+
		"and when %s is installed, on again with %s; then put spec.source.catalog.version back",
		CRDCheckCommand(extension, false, to.String()), to, CRDCheckCommand(extension, true, ""))
}

// shortestAcceptedPath searches breadth first for the fewest upgrades between two releases of which
// OLM v1 refuses none. It returns the releases after from, or nil if there is no such path.
func (c *Checker) shortestAcceptedPath(
	p *graph.Package,
	channels []string,
	from, to graph.Release,
	on platform.Platform,
	usable func(graph.Release) bool,
) []graph.Release {
	followed := slices.DeleteFunc(p.Channels(), func(channel *graph.Channel) bool {
		return len(channels) > 0 && !slices.Contains(channels, channel.Name)
	})
	canUpgrade := func(last, next graph.Release) bool {
		hasEdge := slices.ContainsFunc(followed, func(ch *graph.Channel) bool { return ch.Accepts(next.Name, last) })
		return hasEdge && c.read(c.CatalogEntry(p, next)).unread == nil &&
			len(c.checkStep(p, graph.V1, last, next, on)) == 0
	}
	unreached := slices.DeleteFunc(p.Releases(), func(r graph.Release) bool {
		between := r.Compare(from) > 0 && r.Compare(to) <= 0
		return r.Name != to.Name && (!between || p.Deprecated(r.Name) || !usable(r))
	})
	slices.Reverse(unreached) // Of two paths of one length, this prefers the one through higher releases.
	for queue := [][]graph.Release{{from}}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		last := path[len(path)-1]
		if last.Name == to.Name {
			return path[1:]
		}
		unreached = slices.DeleteFunc(unreached, func(next graph.Release) bool {
			if !canUpgrade(last, next) {
				return false
			}
			queue = append(queue, append(slices.Clone(path), next))
			return true
		})
	}
	return nil
}

// Remedy says what a cluster's administrator can do about a refusal that no setting of OLM lifts.
// It returns "" if there is nothing.
func (r Refusal) Remedy() string {
	switch r.Rule {
	case diag.RuleCRDVersionRemoved:
		if commands := r.MigrationCommands(); commands != nil {
			return fmt.Sprintf("migrate what is stored as %s, with %s", r.Lost[0], strings.Join(commands, " && "))
		}
		return fmt.Sprintf("write every resource of %s anew under a release that stores a later version, "+
			"and take %s out of the CRD's status.storedVersions", r.Object, r.Lost[0])
	case diag.RuleCRDIncompatible:
		if r.Check == checkStoredResource {
			return "change or delete that resource"
		}
	case diag.RuleInstallModeDropped:
		return "see that the OperatorGroup is of a kind that the new release supports"
	case diag.RuleSelectorChanged, diag.RuleImmutableChanged:
		if !strings.HasPrefix(r.Object, kindCRD) { // Deleting a CRD would delete all its resources.
			return "delete " + r.Object + ", so that the upgrade creates it anew"
		}
	}
	return ""
}

// MigrationCommands returns the commands that remove from a cluster a CRD version which the installed release
// no longer stores. It returns nil for any other refusal, and if the CRD's name is not known.
func (r Refusal) MigrationCommands() []string {
	if r.Check != checkStoredEarlier || r.Object == r.Scope {
		return nil
	}
	crd := kubectl.Object{Name: "customresourcedefinition/" + r.Object}
	before, after, _ := strings.Cut(`{"status":{"storedVersions":["*"]}}`, "*")
	// An update that changes nothing still rewrites a resource in the version that is stored now.
	all := kubectl.Command("", "get", r.Object, "--all-namespaces", "-o")
	rewrite := fmt.Sprintf(`{ test -z "$(%s name)" || %[1]s json | kubectl replace -f -; }`, all)
	patchStatus := kubectl.Command("", "patch", crd.Name, "--subresource=status", "--type=merge", "-p", before) +
		crd.Value(".spec.versions[?(@.storage==true)].name") + textutil.ShellCommand(after)
	return []string{rewrite, patchStatus}
}

// CRDCheckCommand returns the command that turns a ClusterExtension's check of CRD changes on or off.
// If a version is given, the command also pins the extension to it. Give one when turning the check
// off, unless the extension is pinned already, or every later upgrade goes unchecked too.
func CRDCheckCommand(extension string, on bool, version string) string {
	enforcement := "None"
	if on {
		enforcement = "Strict"
	}
	members := `"install":` + kubectl.NestedJSON(
		kubectl.JSONString(enforcement),
		"preflight",
		"crdUpgradeSafety",
		"enforcement",
	)
	if version != "" {
		members += `,"source":` + kubectl.NestedJSON(kubectl.JSONString(version), "catalog", "version")
	}
	return kubectl.Object{Name: "clusterextension/" + extension}.Patch(`{"spec":{` + members + "}}")
}
