package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// findPublished returns where the record of a package lies, or "" if nothing tells of one.
func findPublished(opts Options, pkg string) string {
	folders := []string{pkg}
	for _, dir := range opts.Bundles {
		if absolute, err := filepath.Abs(dir); err == nil {
			folders = append(folders, filepath.Base(absolute)) // a hub's folder need not be named for its package
		}
	}
	if opts.Catalog != "" {
		return cmp.Or(packageIn(opts.Catalog, pkg, folders, true), opts.Catalog)
	}
	for _, dir := range opts.Bundles {
		_, unsettled := os.Stat(filepath.Join(dir, published.SettingsFile))
		_, untemplated := os.Stat(filepath.Join(dir, published.TemplatesFolder))
		absolute, _ := filepath.Abs(dir)
		switch inHub := filepath.Base(filepath.Dir(absolute)) == "operators"; {
		case !published.IsDerived(dir):
		case inHub:
			return cmp.Or(packageIn(filepath.Join(dir, "..", "..", "catalogs"), pkg, folders, false), dir)
		case unsettled == nil || untemplated == nil:
			return dir
		}
	}
	return ""
}

// packageIn narrows a hub's catalog, or its folder of catalogs, to one package's folders, so that no other is ever read.
func packageIn(root, pkg string, folders []string, search bool) string {
	entries, _ := os.ReadDir(root) // a file or an image is taken whole
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	inside, pattern := slices.DeleteFunc(
		names,
		func(name string) bool { return !platform.FromName(name).IsOpenShift() },
	), published.Placeholder
	if len(inside) == 0 {
		inside, pattern = []string{""}, ""
	}
	slices.SortFunc(inside, func(a, b string) int { return platform.CompareNames(b, a) })
	for _, name := range inside {
		others, _ := os.ReadDir(filepath.Join(root, name))
		for _, other := range others {
			if search && other.IsDir() {
				folders = append(folders, other.Name())
			}
		}
	}
	for _, folder := range folders {
		for _, name := range inside {
			c, err := fbc.Load(filepath.Join(root, name, folder), "")
			if err == nil && len(c.Bundles) > 0 &&
				slices.ContainsFunc(c.Packages, func(p fbc.Package) bool { return p.Name == pkg }) {
				return filepath.Join(root, pattern, folder)
			}
			if _, unreadable := os.Stat(
				filepath.Join(root, name, folder),
			); err != nil && unreadable == nil &&
				folder == pkg {
				return filepath.Join(root, pattern, folder) // reading it for good says what is wrong
			}
		}
	}
	return ""
}

// adopt writes the rules by which the published channels and targets go on.
func (d *draft) adopt(h history) {
	d.published = textutil.YAMLFlowScalar(d.relativeIfLocal(h.recordRef))
	all := h.memberships()
	var listed []version.Version
	for _, members := range all {
		listed = append(listed, members...)
	}
	listed = slices.CompactFunc(
		slices.SortedFunc(slices.Values(listed), version.Compare),
		func(a, b version.Version) bool { return version.Compare(a, b) == 0 },
	)
	if h.isFolder() {
		d.published = row("bundles", d.published, "operator", textutil.YAMLFlowScalar(h.recorded()))
	}
	if d.unlisted = slices.DeleteFunc(
		h.versions(),
		func(v version.Version) bool { return slices.ContainsFunc(listed, v.EQ) },
	); len(
		d.unlisted,
	) > 0 {
		d.todo(
			"no published channel has "+version.Describe(d.unlisted, h.versions())+", so that is in avoid",
			"to publish one, take it out of avoid",
		)
	}
	if names := published.Catalogs(h.project.Published).
		Targets(); names[0] != "" && strings.Contains(h.recordRef, published.Placeholder) ||
		len(names) > 1 && !published.IsDerived(h.recordRef) {
		var frozen []string
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
			if d.targets = append(
				d.targets,
				row(
					"name",
					textutil.YAMLFlowScalar(name),
					"frozen",
					map[bool]string{true: "true"}[h.project.Lags(name)],
				),
			); h.project.Lags(
				name,
			) {
				frozen = append(frozen, name)
			}
		}
		if len(frozen) > 0 {
			d.todo(
				textutil.List(
					frozen,
				)+textutil.Plural(
					len(frozen),
					" lacks",
					" lack",
				)+" the newest release, and so stay frozen",
				"to let one take releases again, remove its frozen",
			)
		}
	}
	d.defaultChannel = h.published.Packages[0].DefaultChannel
	d.channels = d.policy(h, all, listed)
	if len(h.refs) == 0 {
		d.todo(
			"the matrix has no bundles but the published ones",
			"for the next release, name the folder of its bundle in bundles",
		)
	}
}

// recorded is the releases that there are now. In semver-mode it leaves no room for a backport, which the record would link in.
func (h history) recorded() string {
	all := h.versions()
	if slices.ContainsFunc(h.releases, func(r catalog.Release) bool { return r.Replaces != "" }) &&
		!slices.ContainsFunc(h.published.Channels, h.linksByVersion) {
		return ".." + exactly(all[len(all)-1])
	}
	var runs []string
	for i := 0; i < len(all); i++ {
		first := all[i]
		for i+1 < len(all) && version.MinorOf(all[i+1]) == version.MinorOf(first) && all[i+1].Patch <= all[i].Patch+1 {
			i++
		}
		runs = append(runs, strings.Join(slices.Compact([]string{exactly(first), exactly(all[i])}), ".."))
	}
	return strings.Join(runs, ", ")
}

func (h history) linksByVersion(c fbc.Channel) bool {
	return slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool {
		return slices.ContainsFunc(
			h.releases,
			func(r catalog.Release) bool { return r.Name == e.Name && r.Replaces != e.Replaces },
		)
	})
}

func exactly(v version.Version) string {
	v.Build = nil
	return v.String()
}

// verify builds the catalogs, and says where they are not the published ones with only the asked-for channels added.
func (d *draft) verify(m *matrix.Matrix, h history) {
	project := *h.project
	project.Matrix = m
	outputs, err := project.Build()
	for _, f := range diag.FindingsOf(err, d.file) {
		d.notes = append(d.notes, notCarried(f.Position, "generate will refuse this: "+f.Message, f.Hint))
	}
	for _, output := range outputs {
		published := cmp.Or(project.Published[output.Target], h.published)
		for _, c := range output.Catalog.Channels {
			i := slices.IndexFunc(published.Channels, func(old fbc.Channel) bool { return old.Name == c.Name })
			if i < 0 && !d.addsChannels || i >= 0 && len(published.Channels[i].Entries) != len(c.Entries) {
				d.notes = append(
					d.notes,
					notCarried(
						diag.Position{File: d.file},
						fmt.Sprintf(
							"channel %s will not be as it is published",
							strings.TrimSpace(c.Name+" "+output.Target),
						),
						"narrow its operator",
					),
				)
			}
		}
	}
}
