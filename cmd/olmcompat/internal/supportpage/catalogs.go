package supportpage

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// builtCatalog is one of the catalogs that a table describes.
type builtCatalog struct {
	catalog.Output
	platform platform.Platform
	graph    *graph.Package
	// channelsOf holds the names of the channels that have each release.
	channelsOf map[string][]string
}

// indexCatalogs returns the catalogs oldest first.
func indexCatalogs(m *matrix.Matrix, outputs []catalog.Output) ([]*builtCatalog, error) {
	var catalogs []*builtCatalog
	for _, output := range outputs {
		upgrades, err := graph.New(output.Catalog, m.Package)
		if err != nil {
			return nil, err
		}
		c := &builtCatalog{output, m.Target(output.Target).Platform, upgrades, map[string][]string{}}
		for _, channel := range output.Channels {
			for _, member := range channel.Members {
				c.channelsOf[member.String()] = append(c.channelsOf[member.String()], channel.Name)
			}
		}
		catalogs = append(catalogs, c)
	}
	slices.SortFunc(catalogs, func(a, b *builtCatalog) int { return platform.CompareNames(a.Target, b.Target) })
	return catalogs, nil
}

func (c *builtCatalog) defaultChannel() string { return c.Catalog.Packages[0].DefaultChannel }

// anyCluster returns the state of a cluster that uses this catalog, and of which nothing else is known.
func (c *builtCatalog) anyCluster(olm graph.OLM, installed *graph.Release) upgrade.State {
	from := &upgrade.Catalog{Name: c.Target, Graph: c.graph, Platform: c.platform}
	return upgrade.State{Catalog: from, OLM: olm, Installed: installed}
}

// catalogNamed returns nil if the table does not describe that target.
func (t *Table) catalogNamed(target string) *builtCatalog {
	if i := slices.IndexFunc(t.catalogs, func(c *builtCatalog) bool { return c.Target == target }); i >= 0 {
		return t.catalogs[i]
	}
	return nil
}

// catalogFor returns the catalog that the plan command uses for a cluster that runs these versions. It returns
// nil for an OpenShift that has none.
func (t *Table) catalogFor(with axis.Versions) *builtCatalog {
	target, err := t.matrix.TargetFor(with)
	switch {
	case t.Target == "":
		return t.catalogs[0]
	case err != nil:
		return nil
	case target == "" || t.oneTarget && with[axis.OpenShift].IsZero():
		return t.catalogNamed(t.Target)
	}
	return t.catalogNamed(target)
}

// channelsIn returns the channels of some catalogs. Each is described as it is in the newest catalog that has it.
func channelsIn(catalogs []*builtCatalog) []Channel {
	channels := []Channel{}
	seen := map[string]bool{}
	for _, c := range slices.Backward(catalogs) {
		messages := map[fbc.Reference]string{}
		for _, deprecations := range c.Catalog.Deprecations {
			for _, entry := range deprecations.Entries {
				messages[entry.Reference] = entry.Message
			}
		}
		for _, channel := range c.Channels {
			if !seen[channel.Name] {
				seen[channel.Name] = true
				deprecated := messages[fbc.Reference{Schema: fbc.SchemaChannel, Name: channel.Name}]
				channels = append(channels, Channel{channel.Name, channel.Head().String(), deprecated})
			}
		}
	}
	return channels
}

// channelsWith returns the channels that have a release in any of the table's catalogs.
func (t *Table) channelsWith(release string) []string {
	names := []string{}
	for _, c := range slices.Backward(t.catalogs) {
		for _, name := range c.channelsOf[release] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// markTargets describes each target, and says which of them have each release and each version of the operand.
func (t *Table) markTargets() {
	for _, c := range t.catalogs {
		if c.Target == "" {
			continue
		}
		target := Target{
			Name:           c.Target,
			Kubernetes:     c.platform.Kubernetes.String(),
			DefaultChannel: c.defaultChannel(),
			Channels:       channelsIn([]*builtCatalog{c}),
		}
		own := platformChoice{Key: c.Target, Versions: c.platform.Versions()}
		if c.platform.IsOpenShift() {
			target.OpenShift = c.platform.OpenShift.String()
			own = newChoice(axis.Builtin(axis.OpenShift), axis.OfMinor(c.platform.OpenShift), c.Target)
		}
		t.Targets = append(t.Targets, target)
		for i, r := range t.Releases {
			if c.channelsOf[r.Version] != nil {
				t.Releases[i].Targets = append(t.Releases[i].Targets, c.Target)
			}
		}
		for i := range t.OperandVersions {
			if t.offersFrom(c, own, i) {
				t.OperandVersions[i].Targets = append(t.OperandVersions[i].Targets, c.Target)
			}
		}
	}
}

// offersFrom reports whether a catalog has a release for one of OperandVersions, on the catalog's own platform.
func (t *Table) offersFrom(c *builtCatalog, own platformChoice, row int) bool {
	if axis.IsPlatform(t.Operand.Name) {
		if t.catalogFor(t.withOperand(t.versions[row])) != c {
			return false
		}
		own = platformChoice{}
	}
	return t.view(own, c).OperandVersions[row].isOffered()
}

// markOpenShifts sets the OpenShift versions of each release, from the catalogs of all targets.
func (t *Table) markOpenShifts(outputs []catalog.Output) {
	openshiftsOf := map[string][]version.Minor{}
	for _, output := range outputs {
		on := t.matrix.Target(output.Target).Platform
		if !on.IsOpenShift() {
			continue
		}
		for _, b := range output.Catalog.Bundles {
			openshiftsOf[b.Name] = append(openshiftsOf[b.Name], on.OpenShift)
		}
	}
	for i, r := range t.Releases {
		if minors := openshiftsOf[r.Bundle]; minors != nil {
			t.Releases[i].OpenShift = version.Strings(slices.SortedFunc(slices.Values(minors), version.Minor.Compare))
		}
	}
}
