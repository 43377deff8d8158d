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
	"github.com/olmcompat/olmcompat/pkg/version"
)

// install is how one package is installed for one cluster.
type install struct {
	matrix  *matrix.Matrix
	bench   *matrix.Evaluator
	built   catalog.Output
	with    axis.Versions
	channel matrix.Channel
	// release is the newest of the channel that works there.
	release catalog.Release
	// held reports that the channel does not end there by itself.
	held bool
	// unfollowable reports that OLM v1 refuses the channel's name.
	unfollowable bool
	// stream, if set, is the one without which it does not work.
	stream     string
	deprecated string
	namespace  string
	// allNamespaces decides the OperatorGroup.
	allNamespaces bool
}

func choose(project *catalog.Project, with axis.Versions, olm graph.OLM) (install, error) {
	m, operand := project.Matrix, profile.Of(project.Matrix.Operand())
	if with[operand.Name].IsZero() && m.NeedsOperand() && len(m.ConstrainedAxes()) > 0 {
		return install{}, fmt.Errorf("say which %s %s is for, with %s", operand.Title, m.Package, operand.Flag)
	}
	outputs, err := project.Build()
	if err != nil {
		return install{}, err
	}
	built := outputs[0]
	in := install{matrix: m.RestrictTo(m.Target(built.Target).Platform.Versions()), built: built, with: with}
	in.bench = in.matrix.NewEvaluator()
	channels := m.ChannelsFor(built.Channels, with)
	v, found := in.pick(channels, built.Target)
	if !found {
		where := "a channel"
		if built.Target != "" {
			where += " of target " + built.Target
		}
		return in, &diag.RefusedError{Findings: []diag.Finding{
			{
				Rule: lint.UnsupportedRule(
					operand.Axis,
				),
				Severity: diag.Error,
				Position: m.At("support"),
				Package:  m.Package,
				Message: fmt.Sprintf(
					"no release of %s in %s works with %s",
					m.Package,
					where,
					m.Name(with),
				),
				Hint: in.served(built.Channels),
			},
		}}
	}
	if olm == graph.V1 && !olmobject.V1CanFollow(in.channel.Name) {
		in.replaceChannel(channels, v)
	}
	for _, release := range project.Releases {
		if version.Compare(release.Version, v) == 0 {
			in.release = release
		}
	}
	for _, deprecations := range built.Catalog.Deprecations {
		for _, entry := range deprecations.Entries {
			if entry.Reference.Schema == fbc.SchemaPackage ||
				entry.Reference == (fbc.Reference{Schema: fbc.SchemaChannel, Name: in.channel.Name}) {
				in.deprecated = entry.Message
			}
		}
	}
	return in, in.describe()
}

// pick prefers a release that needs no stream to be chosen.
func (in *install) pick(channels []matrix.Channel, target string) (version.Version, bool) {
	operand := in.with[in.matrix.Operand().Name]
	for _, pinned := range []bool{false, true} {
		for _, channel := range channels {
			for _, v := range slices.Backward(channel.Members) {
				if stream, works := in.streamFor(v, pinned); works {
					promised := channel.IsFor(operand) ||
						operand.IsZero() &&
							(len(in.matrix.ConstrainedAxes()) == 0 || len(channel.With) > 0 || len(in.matrix.Target(target).Platform.Versions()) > 0)
					in.stream, in.channel, in.held = stream, channel, !promised ||
						version.Compare(v, channel.Head()) != 0
					return v, true
				}
			}
		}
	}
	return version.Version{}, false
}

// replaceChannel takes a channel that OLM v1 can follow to the same end, if there is one.
func (in *install) replaceChannel(channels []matrix.Channel, release version.Version) {
	other := *in
	v, found := other.pick(
		slices.DeleteFunc(
			slices.Clone(channels),
			func(c matrix.Channel) bool { return !olmobject.V1CanFollow(c.Name) },
		),
		in.built.Target,
	)
	if found && !other.held && version.Compare(v, release) == 0 {
		*in = other
	} else {
		in.unfollowable = true
	}
}

func (in *install) streamFor(release version.Version, pinned bool) (string, bool) {
	judge := in.bench.SupportOf(release)
	if len(in.matrix.ConstrainedAxes()) == 0 && in.with[in.matrix.Operand().Name].IsZero() {
		return "", true // nothing is asked, and the matrix says nothing
	}
	if !pinned {
		// For an installer, the judge's "" is any stream; one that no row backs must be named.
		operand := in.with[in.matrix.Operand().Name]
		return "", judge.Evaluate("", in.with).Allows() &&
			(operand.IsZero() || operand.In(in.matrix.Supported(release, in.matrix.Operand())))
	}
	for _, stream := range judge.Streams() {
		if judge.Evaluate(stream.Name, in.with).Claimed {
			return stream.Name, true
		}
	}
	return "", false
}

// served says which versions would find a release, on the first axis where another would.
func (in install) served(channels []matrix.Channel) string {
	for k, a := range in.matrix.AllAxes() {
		if in.with[a.Name].IsZero() {
			continue
		}
		scale := in.matrix.Scale(a)
		var working []string
		for _, line := range scale.Lines {
			// Where a whole line works, there is no need to name versions of it.
			for _, v := range slices.Compact(append([]axis.Version{line}, scale.Points(line)...)) {
				other := install{matrix: in.matrix, bench: in.bench, with: in.with.And(axis.Versions{a.Name: v})}
				if _, found := other.pick(in.matrix.ChannelsFor(channels, other.with), ""); found {
					if working = append(working, v.String()); v == line {
						break
					}
				}
			}
		}
		if len(working) > 0 && k == 0 {
			return "choose one of " + strings.Join(working, ", ")
		} else if len(working) > 0 {
			return "it takes " + a.Title + " " + strings.Join(working, ", ")
		}
	}
	return "add support rows to the matrix"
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
		if property.Type == "olm.csv.metadata" {
			if err := json.Unmarshal(property.Value, &csv); err != nil {
				return diag.Unreadable(in.release.At, "cannot read its olm.csv.metadata: "+err.Error(), "")
			}
		}
	}
	in.allNamespaces = len(csv.InstallModes) == 0
	for _, mode := range csv.InstallModes {
		in.allNamespaces = in.allNamespaces || mode.Type == "AllNamespaces" && mode.Supported
	}
	// openshift-operators has an OperatorGroup already, and a second would stop every operator there.
	suggested := olmobject.Label(csv.Annotations["operatorframework.io/suggested-namespace"])
	if in.namespace = olmobject.Label(in.matrix.Package); suggested != "" && !isShared(suggested) {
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
			Rule:     rule,
			Severity: severity,
			Message:  in.matrix.Package + ": " + message,
			Hint:     hint,
			Package:  in.matrix.Package,
			Channel:  in.channel.Name,
		})
	}
	gap, running := lint.GapRule(in.matrix.Operand()), in.matrix.Name(in.with)
	if in.held {
		how := map[graph.OLM]string{graph.V0: "starts at %s and each upgrade waits for approval", graph.V1: "is kept at %s by its version"}[olm]
		say(
			diag.Warning,
			gap,
			fmt.Sprintf("no channel ends with %s, so the operator "+how, running, in.release.Version),
			"run olmcompat check before each upgrade",
		)
	}
	if in.unfollowable {
		say(
			diag.Warning,
			diag.RuleOLMV1,
			fmt.Sprintf(
				"a ClusterExtension cannot name the channel %s, so the operator is kept at %s by its version",
				in.channel.Name,
				in.release.Version,
			),
			"add a channel like it whose name has only lower-case letters, digits, hyphens and dots",
		)
	}
	if in.stream != "" {
		say(
			diag.Warning,
			gap,
			fmt.Sprintf(
				"%s works with %s only if its resource sets %s to %s",
				in.release.Version,
				running,
				in.matrix.Field(),
				in.stream,
			),
			"",
		)
	}
	for _, o := range in.bench.SupportOf(in.release.Version).Evaluate(in.stream, in.with).Against {
		say(diag.Warning, gap, o.Explain(in.release.Version.String()), "")
	}
	if in.deprecated != "" {
		say(diag.Warning, diag.RuleDeprecated, strings.Join(strings.Fields(in.deprecated), " "), "")
	}
	findings = append(findings, in.refusals(olm)...)
	if olm == graph.V1 {
		say(
			diag.Info,
			diag.RuleOLMV1,
			"an OLM v1 that still uses spec.serviceAccount needs "+in.wish().
				Installer()+
				" bound to a role that can install the bundle",
			"",
		)
	}
	return findings
}
