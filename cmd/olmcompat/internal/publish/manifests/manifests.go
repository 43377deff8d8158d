// Package manifests writes what a user applies to a cluster to install an
// operator from a catalog image, on the right channel for their operand.
//
// Only a channel that ends keeps OLM from upgrading past the last release for
// a version of it. Where the matrix has no such channel, the manifests hold
// the operator back by other means: manual approval under OLM v0, and a
// fixed version under OLM v1.
package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options describes the user's cluster.
type Options struct {
	// Catalog is the catalog image, named as for [image.Options].
	Catalog string
	// Istio, unless it is zero, is short for with["istio"] in [BuildFor].
	Istio version.Minor
	OLM   graph.OLM
	// Target is the cluster's OpenShift version; "" is the target for the
	// platform that is given, or else the newest, if there are any.
	Target string
	// Namespace is where the operators run; "" is the one that each suggests, or its package's name.
	Namespace string
	// Scratch says that the catalog image has no opm, so OLM v0 must bring its own.
	Scratch bool
}

// Result is the manifests, with what their user should know.
type Result struct {
	// YAML holds the objects in the order in which to apply them.
	YAML     []byte
	Warnings []diag.Finding
}

// Build is [BuildFor] with no version but the one in the options.
func Build(projects []*catalog.Project, opts Options) (*Result, error) {
	return BuildFor(projects, opts, nil)
}

// BuildFor returns the manifests that install every project's package on a
// cluster with these versions, by axis. It returns a [diag.RefusedError] if one has no release for them.
func BuildFor(projects []*catalog.Project, opts Options, with map[string]string) (*Result, error) {
	if opts.OLM != graph.V0 && opts.OLM != graph.V1 {
		return nil, fmt.Errorf("there is no OLM %q; choose v0 or v1", opts.OLM)
	}
	if opts.Namespace != "" && opts.Namespace != olmobject.Label(opts.Namespace) {
		return nil, fmt.Errorf(
			"%q cannot be a namespace, which has lower-case letters, digits and hyphens",
			opts.Namespace,
		)
	}
	questions, err := opts.read(projects, with)
	if err != nil {
		return nil, err
	}
	projects, err = opts.narrow(projects)
	if err != nil {
		return nil, err
	}
	var installs []install
	result := &Result{}
	for _, project := range projects {
		chosen, err := choose(project, questions[project.Matrix.Package], opts.OLM)
		if err != nil {
			return nil, err
		}
		chosen.namespace = cmp.Or(opts.Namespace, chosen.namespace)
		installs, result.Warnings = append(installs, chosen), append(result.Warnings, chosen.warnings(opts.OLM)...)
	}
	if opts.Scratch && opts.OLM == graph.V0 {
		doubts, err := installs[0].checkScratch()
		if err != nil {
			return nil, err
		}
		result.Warnings = append(result.Warnings, doubts...)
	}
	objects := objectsV0(installs, opts)
	if opts.OLM == graph.V1 {
		objects = objectsV1(installs, opts)
	}
	result.YAML = encode(objects)
	return result, nil
}

// read gives each package the versions of the axes that it has, and takes the target from them.
func (o *Options) read(projects []*catalog.Project, given map[string]string) (map[string]axis.Versions, error) {
	if o.Istio != (version.Minor{}) {
		given = maps.Collect(maps.All(given))
		given[axis.Istio] = o.Istio.String()
	}
	questions, unknown := map[string]axis.Versions{}, maps.Clone(given)
	for _, project := range projects {
		m, own := project.Matrix, map[string]string{}
		for name, text := range given {
			if _, err := m.Axis(name); err == nil {
				own[name] = text
				delete(unknown, name)
			}
		}
		with, err := m.ParseVersions(own)
		if err != nil {
			return nil, err
		}
		target, err := m.TargetFor(with)
		if err != nil {
			return nil, err
		}
		if o.Target = cmp.Or(
			o.Target,
			target,
		); m.Target(o.Target).Platform.Versions()[axis.OpenShift].Compare(
			with[axis.OpenShift],
		) != 0 {
			return nil, fmt.Errorf("target %s is not the one for %s; leave it out", o.Target, m.Name(with))
		}
		questions[m.Package] = with
	}
	if len(unknown) > 0 && len(projects) > 0 {
		_, err := projects[0].Matrix.Axis(slices.Min(slices.Collect(maps.Keys(unknown))))
		return nil, err
	}
	return questions, nil
}

// narrow picks the target, and settles the catalog image's name.
func (o *Options) narrow(projects []*catalog.Project) ([]*catalog.Project, error) {
	if len(projects) == 0 {
		return nil, errors.New("there is no package to install")
	}
	chosen, err := publish.ChooseTargets(publish.TargetsOf(projects), o.Target)
	if err != nil {
		return nil, err
	}
	var target string
	if len(chosen) > 0 {
		chosen = chosen[len(chosen)-1:]
		if o.Target != "" || strings.Contains(o.Catalog, "{target}") {
			target = chosen[0].Name
		}
	}
	o.Catalog = image.CatalogName(o.Catalog, target)
	if _, err = registry.Parse(o.Catalog); err == nil && o.OLM == graph.V1 {
		o.Catalog, err = imageForV1(o.Catalog)
	}
	if err != nil {
		return nil, fmt.Errorf("the catalog image: %w", err)
	}
	var narrowed []*catalog.Project
	for _, project := range projects {
		if project, ok := publish.NarrowProject(project, chosen); ok {
			narrowed = append(narrowed, project)
		}
	}
	return narrowed, nil
}

// encode writes each object once, though several packages ask for it.
func encode(objects []object) (text []byte) {
	for i, o := range objects {
		if !slices.ContainsFunc(
			objects[:i],
			func(earlier object) bool { return earlier.Kind == o.Kind && earlier.Metadata == o.Metadata },
		) {
			text = append(text, "---\n"+o.String()...)
		}
	}
	return text
}
