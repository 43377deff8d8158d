// Package manifests writes what a user applies to a cluster to install an
// operator from a catalog image, on the right channel for their operand.
//
// OLM upgrades an operator to the head of its channel, whichever version of the
// operand runs. So the best channel is one that ends at the last release that
// supports that version. Where the matrix has no such channel, the manifests pin
// the operator: by manual approval under OLM v0, and by a fixed version under OLM v1.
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
)

// Options describes the user's cluster.
type Options struct {
	// Catalog is the catalog image, named as for [image.Options].
	Catalog string
	// Versions maps the name of an axis to the version that the cluster runs.
	Versions map[string]string
	OLM      graph.OLM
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

// Build returns the manifests that install every project's package on a cluster.
// It returns a [diag.RefusedError] if a package has no release for the cluster's versions.
func Build(projects []*catalog.Project, opts Options) (*Result, error) {
	if opts.OLM != graph.V0 && opts.OLM != graph.V1 {
		return nil, fmt.Errorf("there is no OLM %q; choose v0 or v1", opts.OLM)
	}
	if opts.Namespace != "" && opts.Namespace != olmobject.DNSLabel(opts.Namespace) {
		const format = "%q cannot be a namespace, which has lower-case letters, digits and hyphens"
		return nil, fmt.Errorf(format, opts.Namespace)
	}
	versionsByPackage, err := opts.parseVersions(projects)
	if err != nil {
		return nil, err
	}
	projects, err = opts.selectTarget(projects)
	if err != nil {
		return nil, err
	}
	var installations []installation
	result := &Result{}
	for _, project := range projects {
		in, err := chooseInstallation(project, versionsByPackage[project.Matrix.Package], opts.OLM)
		if err != nil {
			return nil, err
		}
		in.namespace = cmp.Or(opts.Namespace, in.namespace)
		installations = append(installations, in)
		result.Warnings = append(result.Warnings, in.warnings(opts.OLM)...)
	}
	if opts.OLM == graph.V1 {
		result.YAML = encode(objectsV1(installations, opts))
		return result, nil
	}
	if opts.Scratch {
		warnings, err := installations[0].checkScratch()
		if err != nil {
			return nil, err
		}
		result.Warnings = append(result.Warnings, warnings...)
	}
	result.YAML = encode(objectsV0(installations, opts))
	return result, nil
}

// parseVersions returns, for each package, the versions on the axes that its matrix
// has. If no target is set, it sets the one for the platform among those versions.
func (o *Options) parseVersions(projects []*catalog.Project) (map[string]axis.Versions, error) {
	byPackage := map[string]axis.Versions{}
	unknown := maps.Clone(o.Versions)
	for _, project := range projects {
		m := project.Matrix
		own := map[string]string{}
		for name, text := range o.Versions {
			if _, err := m.Axis(name); err == nil {
				own[name] = text
				delete(unknown, name)
			}
		}
		versions, err := m.ParseVersions(own)
		if err != nil {
			return nil, err
		}
		target, err := m.TargetFor(versions)
		if err != nil {
			return nil, err
		}
		o.Target = cmp.Or(o.Target, target)
		targetOpenShift := m.Target(o.Target).Platform.Versions()[axis.OpenShift]
		if targetOpenShift.Compare(versions[axis.OpenShift]) != 0 {
			return nil, fmt.Errorf(
				"target %s is not the one for %s; leave it out",
				o.Target,
				m.DescribeVersions(versions),
			)
		}
		byPackage[m.Package] = versions
	}
	if len(unknown) > 0 && len(projects) > 0 {
		// No matrix has this axis, so the first one's error will do.
		_, err := projects[0].Matrix.Axis(slices.Min(slices.Collect(maps.Keys(unknown))))
		return nil, err
	}
	return byPackage, nil
}

// selectTarget returns copies of the projects that have only the chosen target, or else
// the newest. It replaces the pattern in Catalog with the name of that target's image.
func (o *Options) selectTarget(projects []*catalog.Project) ([]*catalog.Project, error) {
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

// encode returns the objects as YAML documents. An object that several packages need is written once.
func encode(objects []olmobject.Object) []byte {
	var text []byte
	for i, o := range objects {
		isRepeat := slices.ContainsFunc(objects[:i], func(earlier olmobject.Object) bool {
			return earlier.Kind == o.Kind && earlier.Metadata == o.Metadata
		})
		if !isRepeat {
			text = append(text, "---\n"+o.String()...)
		}
	}
	return text
}
