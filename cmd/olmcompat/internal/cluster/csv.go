package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

const (
	// copiedLabel is on the copy of a CSV that OLM puts into each namespace that the operator watches.
	copiedLabel = "olm.copiedFrom"
	// propertiesAnnotation holds the properties that a bundle had in its catalog when OLM installed it.
	// ownPropertiesAnnotation holds those that its author wrote into the CSV.
	propertiesAnnotation    = "operatorframework.io/properties"
	ownPropertiesAnnotation = "olm.properties"
)

// findUnmanaged finds the CSVs that have no Subscription. OLM never upgrades them, but they can block the cluster.
func (s *survey) findUnmanaged(ctx context.Context, packages []Package) error {
	managed := map[[2]string]bool{}
	for _, in := range s.installations {
		status := in.subscription.Status
		for _, name := range []string{status.InstalledCSV, status.CurrentCSV, in.csvObject.Metadata.Name} {
			managed[[2]string{in.Metadata.Namespace, name}] = true
		}
	}
	isUnmanaged := func(o kube.Object) bool {
		_, isCopy := o.Metadata.Labels[copiedLabel]
		return !isCopy && !managed[[2]string{o.Metadata.Namespace, o.Metadata.Name}]
	}
	objects, err := s.store.List(ctx, installed.CSVKind, kube.Filter{Labels: "!" + copiedLabel, Keep: isUnmanaged})
	if err != nil {
		return fmt.Errorf("listing ClusterServiceVersions: %w", err)
	}
	for _, o := range objects {
		csv, err := kube.Decode[installed.CSV](o)
		if err != nil {
			return err
		}
		if csv.Status.Reason == "Copied" || isMarker(o) {
			continue
		}
		in := &installation{Object: o, olm: graph.V0, csv: &csv, csvObject: o}
		in.preparedPackage = givenPackage(packages, packageOfCSV(o))
		if err := s.prepareInCluster(ctx, &in.preparedPackage); err != nil {
			return err
		}
		in.shown.Namespace, in.shown.TargetNamespaces = o.Metadata.Namespace, csv.TargetNamespaces()
		in.installed = in.resolveRelease(o.Metadata.Name, string(csv.Spec.Version))
		in.noUpgradeReason = "it has no Subscription, so OLM never upgrades it"
		s.unmanaged = append(s.unmanaged, in)
	}
	sortInstallations(s.unmanaged)
	return nil
}

// isMarker reports whether a CSV is the empty one by which a guard holds an upgrade.
func isMarker(csv kube.Object) bool {
	fields, err := kube.Decode[struct {
		Spec struct {
			Install struct {
				Spec struct{ Deployments []struct{} }
			}
		}
	}](csv)
	hasMarkerName := strings.HasSuffix(csv.Metadata.Name, olmobject.MarkerName(""))
	return hasMarkerName && err == nil && len(fields.Spec.Install.Spec.Deployments) == 0
}

// packageOfCSV returns the package that OLM installed a CSV from, or else the start of its name.
func packageOfCSV(csv kube.Object) string {
	if name := packageProperty(string(csv.Metadata.Annotations[propertiesAnnotation])).PackageName; name != "" {
		return name
	}
	return bundlePrefix(csv.Metadata.Name)
}

// describeInstalled lets the CSV describe the installed release. OLM reads olm.maxOpenShiftVersion from there, so
// that wins over the catalogs, unless a dump has left the annotation out.
func (in *installation) describeInstalled() {
	if in.csv == nil || in.installed == nil {
		return
	}
	_, isAnnotated := in.csv.Metadata.Annotations[propertiesAnnotation]
	// A limit in the author's own annotation counts although the catalog has since dropped it.
	const limit = "olm.maxOpenShiftVersion"
	namesLimit := strings.Contains(string(in.csv.Metadata.Annotations[ownPropertiesAnnotation]), limit)
	isLimit := func(p fbc.Property) bool { return p.Type == limit }
	if !isAnnotated && slices.ContainsFunc(in.catalogs, func(c packageCatalog) bool {
		if c.objects == nil {
			return false
		}
		b := c.catalog.Graph.Bundle(in.installed.Name)
		return b != nil && (!namesLimit || slices.ContainsFunc(b.Properties, isLimit))
	}) {
		return
	}
	var err error
	if in.entry, err = in.entryOfCSV(); err != nil {
		in.addUnknown("%v", err)
	}
}

// entryOfCSV returns a catalog entry that has the installed CSV's properties, and the CSV as its only manifest.
func (in *installation) entryOfCSV() (*fbc.Bundle, error) {
	var listed struct{ Properties []fbc.Property }
	var err error
	annotations, key := in.csv.Metadata.Annotations, propertiesAnnotation
	if text, isAnnotated := annotations[key]; isAnnotated {
		err = json.Unmarshal([]byte(text), &listed)
	} else if key = ownPropertiesAnnotation; annotations[key] != "" {
		err = json.Unmarshal([]byte(annotations[key]), &listed.Properties)
	}
	if err != nil {
		return nil, fmt.Errorf("the annotation %s of %s is no list of properties", key, in.csvObject)
	}
	entry := &fbc.Bundle{Name: in.installed.Name, Package: in.name, Properties: listed.Properties}
	add := func(p property.Property) { entry.Properties = append(entry.Properties, fbc.Property(p)) }
	if !slices.ContainsFunc(entry.Properties, func(p fbc.Property) bool { return p.Type == property.TypePackage }) {
		add(property.MustBuildPackage(in.name, in.installed.String()))
	}
	if key != propertiesAnnotation {
		// Without its own annotation, OLM takes the APIs that a CSV provides from its spec.
		for _, crd := range in.csv.Spec.CustomResourceDefinitions.Owned {
			kind, _ := crd.API()
			add(property.MustBuildGVK(kind.Group, string(crd.Version), kind.Name))
		}
	}
	add(property.MustBuildBundleObject(in.csvObject.JSON()))
	return entry, nil
}
