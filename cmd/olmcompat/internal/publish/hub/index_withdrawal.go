package hub

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// RemoveWithdrawn deletes the folders of the withdrawn bundles that the index
// can do without, and returns the package as it is then. Only OperatorHub.io allows that.
func (c *Checkout) RemoveWithdrawn(project *catalog.Project, pkg Package) (Package, error) {
	mode, err := pkg.indexMode()
	if err != nil {
		return pkg, err
	}
	for i, b := range slices.Backward(pkg.Bundles) {
		_, withdrawn := project.Matrix.Withdrawn(b.Version)
		if !withdrawn || !isRemovable(newIndex(mode, pkg.Bundles), b.Name) {
			continue
		}
		if err := c.removeBundle(b.Dir); err != nil {
			return pkg, err
		}
		pkg.Bundles = slices.Concat(pkg.Bundles[:i], pkg.Bundles[i+1:])
		c.Report(project, diag.Finding{
			Rule:     diag.RuleHubCheck,
			Severity: diag.Info,
			Position: diag.Position{File: b.Dir},
			Message: b.Version.String() + " is removed, so the hub will build the package again " +
				"(label allow/operator-recreate); whoever runs it waits for the next release",
		})
	}
	return pkg, nil
}

func (c *Checkout) removeBundle(dir string) error {
	c.refuseLink(dir)
	c.Changed = append(c.Changed, dir)
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch path := filepath.Join(dir, name); {
		case err != nil:
			return fileio.OpenError(path, err)
		case entry.IsDir():
			c.emptied = append(c.emptied, path)
		default:
			c.batch.Remove(path)
		}
		return nil
	})
}

// isRemovable reports whether a bundle heads every channel that has it, so that no
// published edge needs it, and whether the other bundles make the same index without it.
func isRemovable(index published.HubIndex, name string) bool {
	rest := published.HubIndex{Mode: index.Mode}
	rest.Entries = slices.DeleteFunc(slices.Clone(index.Entries), func(e published.HubEntry) bool {
		return e.Name == name
	})
	inChannel := false
	for _, channel := range index.Channels() {
		members := index.Members(channel)
		if members[len(members)-1].Name == name {
			inChannel, members = true, members[:len(members)-1]
		}
		// A channel that only this bundle named goes with it.
		remaining := rest.Members(channel)
		if len(remaining) > 0 && len(remaining) != len(members) {
			return false
		}
	}
	return inChannel && slices.Contains(rest.Channels(), rest.DefaultChannel())
}

// withdrawalFindings says, of each withdrawn release that stays in the index, who still gets it and what the hub needs.
func (p *indexPlan) withdrawalFindings(canRemove bool) []diag.Finding {
	m := p.project.Matrix
	var findings []diag.Finding
	for _, e := range p.index.Entries {
		if _, withdrawn := m.Withdrawn(e.Version); !withdrawn {
			continue
		}
		f := diag.Finding{
			Rule:     diag.RuleNotPublished,
			Severity: diag.Warning,
			Position: m.PositionOf("avoid"),
			Versions: []string{e.Version.String()},
			Message:  "the hub's index keeps " + e.Version.String(),
		}
		member, heads, passed := p.exposureOf(e)
		switch {
		case len(heads) > 0:
			f.Message += ", and goes on installing it from " + textutil.List(heads)
			f.Hint = "publish a higher release there, which will skip it"
		case len(passed) > 0:
			f.Message += ", and goes on upgrading through it in " + textutil.List(passed)
			f.Hint = "publish a release whose skipRange covers those before it, as jumps: any gives"
		case member:
			f.Severity = diag.Info
			f.Message += ", but upgrades pass it by"
		default:
			continue
		}
		switch {
		case f.Hint == "":
		case !canRemove:
			f.Hint += "; this hub deletes a release only from catalogs, which targets in the matrix start"
		case isRemovable(p.index, e.Name):
			f.Hint += "; or delete it from the hub with --remove-withdrawn"
		case p.index.Mode == published.SemverMode:
			f.Hint += "; or delete its folder, which leaves whoever runs it without an upgrade"
		default:
			f.Hint += fmt.Sprintf("; or delete its folder and change each CSV that replaces %s, "+
				"for which the hub's maintainers must set the label allow/serious-changes-to-existing", e.Name)
		}
		findings = append(findings, f)
	}
	return findings
}

// exposureOf reports whether any channel has a bundle, which channels it heads, and in
// which others it is the highest upgrade of some member.
func (p *indexPlan) exposureOf(e published.HubEntry) (member bool, heads, passed []string) {
	for _, channel := range p.index.Channels() {
		members := p.index.Members(channel)
		at := slices.IndexFunc(members, func(other published.HubEntry) bool { return other.Name == e.Name })
		if at < 0 {
			continue
		}
		member = true
		isNextStep := func(from published.HubEntry) bool {
			isLinked := e.Accepts(from) || p.index.Mode == published.SemverMode && from.Name == members[at-1].Name
			return isLinked && !slices.ContainsFunc(members[at+1:], func(higher published.HubEntry) bool {
				return higher.Accepts(from)
			})
		}
		if at == len(members)-1 {
			heads = append(heads, channel)
		} else if slices.ContainsFunc(members[:at], isNextStep) {
			passed = append(passed, channel)
		}
	}
	return member, heads, passed
}
