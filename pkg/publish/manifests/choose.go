package manifests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// install is how one package is installed for one Istio.
type install struct {
	matrix  *matrix.Matrix
	istio   version.Minor
	channel matrix.Channel
	// release is the newest of the channel that works with the Istio.
	release catalog.Release
	// held reports that the channel does not end there by itself.
	held bool
	// stream, if set, is the value of spec.version without which it does not work.
	stream     string
	deprecated string
	namespace  string
	// allNamespaces and dependent decide the OperatorGroup, and whether OLM v1 accepts the bundle.
	allNamespaces, dependent bool
}

func choose(project *catalog.Project, istio version.Minor) (install, error) {
	outputs, err := project.Build()
	if err != nil {
		return install{}, err
	}
	m, built := project.Matrix, outputs[0]
	in := install{matrix: m, istio: istio}
	v, found := in.pick(preferred(built, istio))
	if !found {
		return in, &diag.Refusal{Findings: []diag.Finding{{
			Rule: rulename.IstioUnsupported, Severity: diag.Error, Position: m.At("support"), Package: m.Package,
			Message: fmt.Sprintf("no release of %s in a channel works with Istio %s", m.Package, istio), Hint: served(m, built.Channels),
		}}}
	}
	for _, release := range project.Releases {
		if version.Compare(release.Version, v) == 0 {
			in.release = release
		}
	}
	for _, deprecations := range built.Catalog.Deprecations {
		for _, entry := range deprecations.Entries {
			if entry.Reference.Schema == fbc.SchemaPackage || entry.Reference == (fbc.Reference{Schema: fbc.SchemaChannel, Name: in.channel.Name}) {
				in.deprecated = entry.Message
			}
		}
	}
	return in, in.describe()
}

// preferred orders the channels that come into question: those for this Istio
// first, and among equals those that are current, without prereleases, newer and the default.
func preferred(built catalog.Output, istio version.Minor) []matrix.Channel {
	channels := slices.DeleteFunc(slices.Clone(built.Channels), func(c matrix.Channel) bool {
		return len(c.Istio) > 0 && !slices.Contains(c.Istio, istio)
	})
	faults := func(c matrix.Channel) (rank int) {
		for _, fault := range []bool{c.Rule.Prereleases, len(c.Istio) == 0, c.Rule.Deprecated != "", c.Name != built.Catalog.Packages[0].DefaultChannel, strings.Contains(c.Rule.Name, "{operator}")} {
			if rank *= 2; fault {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(channels, func(a, b matrix.Channel) int {
		return cmp.Or(faults(a)-faults(b), version.Compare(b.Head(), a.Head()))
	})
	return channels
}

// pick prefers a release that needs no spec.version.
func (in *install) pick(channels []matrix.Channel) (version.Version, bool) {
	for _, pinned := range []bool{false, true} {
		for _, channel := range channels {
			for _, v := range slices.Backward(channel.Members) {
				if pinned {
					streams := in.matrix.StreamsOf(v)
					if i := slices.IndexFunc(streams, func(s matrix.Stream) bool { return s.Istio.Touches(in.istio) }); i >= 0 {
						in.stream = streams[i].Name
					}
				}
				if in.stream != "" || in.matrix.Supports(v, in.istio) {
					in.channel, in.held = channel, len(channel.Istio) == 0
					return v, true
				}
			}
		}
	}
	return version.Version{}, false
}

func served(m *matrix.Matrix, channels []matrix.Channel) string {
	minors := slices.DeleteFunc(m.IstioMinors(), func(minor version.Minor) bool {
		return !slices.ContainsFunc(channels, func(c matrix.Channel) bool {
			return slices.ContainsFunc(c.Members, func(v version.Version) bool { return m.Serves(v, minor) })
		})
	})
	if len(minors) == 0 {
		return "add support rows to the matrix"
	}
	return "choose one of " + strings.Join(version.Strings(minors), ", ")
}

// describe reads from the release's CSV what its installation needs.
func (in *install) describe() error {
	rendered, err := in.release.Render(in.release.Image, fbc.MetadataCSV)
	if err != nil {
		return err
	}
	var csv struct {
		Annotations  map[string]string
		InstallModes []struct {
			Type      string
			Supported bool
		}
	}
	for _, property := range rendered.Properties {
		switch property.Type {
		case "olm.csv.metadata":
			if err := json.Unmarshal(property.Value, &csv); err != nil {
				return diag.Unreadable(in.release.At, "cannot read its olm.csv.metadata: "+err.Error(), "")
			}
		case "olm.gvk.required", "olm.package.required", "olm.constraint":
			in.dependent = true
		}
	}
	in.allNamespaces = len(csv.InstallModes) == 0
	for _, mode := range csv.InstallModes {
		in.allNamespaces = in.allNamespaces || mode.Type == "AllNamespaces" && mode.Supported
	}
	// openshift-operators has an OperatorGroup already, and a second would stop every operator there.
	suggested := objectName(csv.Annotations["operatorframework.io/suggested-namespace"])
	if in.namespace = objectName(in.matrix.Package); suggested != "" && !isShared(suggested) {
		in.namespace = suggested
	}
	return nil
}

// isShared reports whether OLM's installation makes the namespace, with an OperatorGroup in it.
func isShared(namespace string) bool {
	return namespace == "openshift-operators" || namespace == "operators"
}

func (in install) warnings(olm graph.OLM) []diag.Finding {
	var findings []diag.Finding
	say := func(severity diag.Severity, rule, message, hint string) {
		findings = append(findings, diag.Finding{
			Rule: rule, Severity: severity, Message: in.matrix.Package + ": " + message, Hint: hint, Package: in.matrix.Package, Channel: in.channel.Name,
		})
	}
	if in.held {
		how := map[graph.OLM]string{graph.V0: "starts at %s and each upgrade waits for approval", graph.V1: "is kept at %s by its version"}[olm]
		say(diag.Warning, rulename.IstioGap, fmt.Sprintf("no channel ends with Istio %s, so the operator "+how, in.istio, in.release.Version), "run olmcompat check before each upgrade")
	}
	if in.stream != "" {
		say(diag.Warning, rulename.IstioGap, fmt.Sprintf("%s works with Istio %s only if its resource sets spec.version to %s", in.release.Version, in.istio, in.stream), "")
	}
	if in.deprecated != "" {
		say(diag.Warning, rulename.Deprecated, strings.Join(strings.Fields(in.deprecated), " "), "")
	}
	if olm == graph.V1 {
		if !in.allNamespaces || in.dependent {
			say(diag.Warning, rulename.OLMV1, "OLM v1 installs only bundles that support AllNamespaces and have no dependencies, which "+in.release.Name+" does not meet", "use --olm v0")
		}
		say(diag.Info, rulename.OLMV1, "an OLM v1 that still uses spec.serviceAccount needs "+in.wish().Installer()+" bound to a role that can install the bundle", "")
	}
	return findings
}
