package manifests

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// installation says how one package is installed on one cluster.
type installation struct {
	matrix    *matrix.Matrix
	evaluator *matrix.Evaluator
	// catalog is the package's catalog for the cluster's target.
	catalog  catalog.Output
	graph    *graph.Package
	checker  *preflight.Checker
	assessor *upgrade.Assessor
	// versions are those that the cluster runs.
	versions axis.Versions

	channel matrix.Channel
	// release is the newest release of the channel that works with the versions.
	release catalog.Release
	// stream, if not empty, must be set in the operand's resource for the release to work.
	stream string
	// pinned reports that the channel may move on to a release that does not
	// work with the versions, so the manifests must keep the operator at this one.
	pinned bool
	// migrations holds the gates with a migration by hand that the channel crosses, and that no guard holds.
	migrations []matrix.Gate
	// unnameableChannel reports that a ClusterExtension cannot name the channel.
	unnameableChannel bool
	// deprecation is the catalog's message, if the package or the channel is deprecated.
	deprecation string

	namespace string
	// allNamespaces reports that the operator can watch all namespaces, which decides the OperatorGroup.
	allNamespaces bool
}

// chooseInstallation picks the channel and release for a cluster. The project must have at most one target.
func chooseInstallation(project *catalog.Project, versions axis.Versions, olm graph.OLM) (installation, error) {
	m := project.Matrix
	operand := profile.Of(m.Operand())
	if versions[operand.Name].IsZero() && m.NeedsOperand() && len(m.ConstrainedAxes()) > 0 {
		return installation{}, fmt.Errorf("say which %s %s is for, with %s", operand.Title, m.Package, operand.Flag)
	}
	outputs, err := project.Build()
	if err != nil {
		return installation{}, err
	}
	output := outputs[0]
	restricted := m.RestrictTo(m.Target(output.Target).Platform.Versions())
	in := installation{matrix: restricted, evaluator: restricted.NewEvaluator(), catalog: output, versions: versions}
	channels := m.ChannelsFor(output.Channels, versions)
	v, found := in.pickRelease(channels)
	if !found {
		where := "a channel"
		if output.Target != "" {
			where += " of target " + output.Target
		}
		return in, &diag.RefusedError{Findings: []diag.Finding{
			{
				Rule:     lint.UnsupportedRule(operand.Axis),
				Severity: diag.Error,
				Position: m.PositionOf("support"),
				Package:  m.Package,
				Message: fmt.Sprintf(
					"no release of %s in %s works with %s",
					m.Package,
					where,
					m.DescribeVersions(versions),
				),
				Hint: in.supportedVersionsHint(),
			},
		}}
	}
	if olm == graph.V1 && !olmobject.V1CanFollow(in.channel.Name) {
		in.switchToNameableChannel(channels, v)
	}
	for _, release := range project.Releases {
		if version.Compare(release.Version, v) == 0 {
			in.release = release
		}
	}
	if in.graph, err = graph.New(output.Catalog, m.Package); err != nil {
		return in, err
	}
	in.checker = preflight.NewChecker(in.matrix, output.Sources...)
	in.assessor = upgrade.NewAssessor(in.matrix, in.checker)
	anyCluster := upgrade.State{Catalog: &upgrade.Catalog{Graph: in.graph}, OLM: olm}
	in.migrations = in.assessor.UnheldMigrations(anyCluster, in.graph.Channel(in.channel.Name))
	in.deprecation = deprecationOf(output.Catalog, in.channel.Name)
	err = in.readCSVMetadata()
	return in, err
}

// deprecationOf returns the last message that deprecates the package or the channel, or "".
func deprecationOf(c *fbc.Catalog, channel string) string {
	channelReference := fbc.Reference{Schema: fbc.SchemaChannel, Name: channel}
	message := ""
	for _, deprecations := range c.Deprecations {
		for _, entry := range deprecations.Entries {
			if entry.Reference.Schema == fbc.SchemaPackage || entry.Reference == channelReference {
				message = entry.Message
			}
		}
	}
	return message
}

// operandVersion returns the version of the operand that the cluster runs, which is zero if none was given.
func (in *installation) operandVersion() axis.Version { return in.versions[in.matrix.Operand().Name] }

// platform returns the platform of the catalog's target.
func (in *installation) platform() platform.Platform {
	return in.matrix.Target(in.catalog.Target).Platform
}

// pickRelease returns the newest release that works in the first channel that has one, and
// sets channel, stream and pinned. It prefers a release that works without a stream being set.
func (in *installation) pickRelease(channels []matrix.Channel) (version.Version, bool) {
	for _, withStream := range []bool{false, true} {
		for _, channel := range channels {
			for _, v := range slices.Backward(channel.Members) {
				stream, works := in.streamFor(v, withStream)
				if !works {
					continue
				}
				in.channel = channel
				in.stream = stream
				in.pinned = !in.isPromisedBy(channel) || version.Compare(v, channel.Head()) != 0
				return v, true
			}
		}
	}
	return version.Version{}, false
}

// isPromisedBy reports whether a channel's future releases will work with the cluster's versions too.
func (in *installation) isPromisedBy(channel matrix.Channel) bool {
	operand := in.operandVersion()
	if channel.IsFor(operand) {
		return true
	}
	isForPlatform := len(channel.With) > 0 || len(in.platform().Versions()) > 0
	return operand.IsZero() && (len(in.matrix.ConstrainedAxes()) == 0 || isForPlatform)
}

// switchToNameableChannel looks for a channel that a ClusterExtension can name and that ends at the same release.
func (in *installation) switchToNameableChannel(channels []matrix.Channel, release version.Version) {
	nameable := slices.DeleteFunc(slices.Clone(channels), func(c matrix.Channel) bool {
		return !olmobject.V1CanFollow(c.Name)
	})
	other := *in
	v, found := other.pickRelease(nameable)
	if found && !other.pinned && version.Compare(v, release) == 0 {
		*in = other
	} else {
		in.unnameableChannel = true
	}
}

// streamFor reports whether a release works with the cluster's versions: with no stream
// set, or, if withStream is true, with one of its streams, whose name it returns.
func (in *installation) streamFor(release version.Version, withStream bool) (string, bool) {
	operand := in.operandVersion()
	if len(in.matrix.ConstrainedAxes()) == 0 && operand.IsZero() {
		return "", true // no operand version was given, and the matrix constrains nothing
	}
	support := in.evaluator.SupportOf(release)
	if !withStream {
		// For an operator that installs its operand, the empty stream stands for any of its
		// streams. A version that only a stream provides, and no support row, needs that stream set.
		inSupportRows := operand.IsZero() || operand.In(in.matrix.Supported(release, in.matrix.Operand()))
		return "", inSupportRows && support.Evaluate("", in.versions).Allows()
	}
	for _, stream := range support.Streams() {
		if support.Evaluate(stream.Name, in.versions).Claimed {
			return stream.Name, true
		}
	}
	return "", false
}

// supportedVersionsHint lists the versions that some release works with, on the first axis where changing one helps.
func (in *installation) supportedVersionsHint() string {
	for i, a := range in.matrix.AllAxes() {
		if in.versions[a.Name].IsZero() {
			continue
		}
		working := strings.Join(in.workingVersions(a), ", ")
		if working == "" {
			continue
		}
		if isOperand := i == 0; isOperand {
			return "choose one of " + working
		}
		return "it takes " + a.Title + " " + working
	}
	return "add support rows to the matrix"
}

// workingVersions returns the versions of one axis with which some release works, if the other axes stay as they are.
func (in *installation) workingVersions(a axis.Axis) []string {
	scale := in.matrix.Scale(a)
	var working []string
	for _, line := range scale.Lines {
		for _, v := range slices.Compact(append([]axis.Version{line}, scale.Points(line)...)) {
			other := *in
			other.versions = in.versions.Merge(axis.Versions{a.Name: v})
			if _, found := other.pickRelease(in.matrix.ChannelsFor(in.catalog.Channels, other.versions)); !found {
				continue
			}
			working = append(working, v.String())
			if v == line {
				break // the whole line works, so its versions need not be named
			}
		}
	}
	return working
}

// readCSVMetadata sets namespace and allNamespaces from the release's CSV.
func (in *installation) readCSVMetadata() error {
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
		if property.Type == "olm.csv.metadata" {
			if err := json.Unmarshal(property.Value, &csv); err != nil {
				return diag.Unreadable(in.release.At, "cannot read its olm.csv.metadata: "+err.Error(), "")
			}
		}
	}
	in.allNamespaces = len(csv.InstallModes) == 0
	for _, mode := range csv.InstallModes {
		if mode.Type == "AllNamespaces" && mode.Supported {
			in.allNamespaces = true
		}
	}
	in.namespace = olmobject.DNSLabel(in.matrix.Package)
	// A second OperatorGroup in a namespace such as openshift-operators would stop every operator there.
	suggested := olmobject.DNSLabel(csv.Annotations["operatorframework.io/suggested-namespace"])
	if suggested != "" && !hasGlobalOperatorGroup(suggested) {
		in.namespace = suggested
	}
	return nil
}

// hasGlobalOperatorGroup reports whether installing OLM creates the namespace, with an OperatorGroup in it.
func hasGlobalOperatorGroup(namespace string) bool {
	return namespace == "openshift-operators" || namespace == "operators"
}
