package bundle

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// csv is a ClusterServiceVersion, with its version and release left as written.
type csv struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		v1alpha1.ClusterServiceVersionSpec
		Version       string             `json:"version"`
		Release       json.RawMessage    `json:"release"`
		RelatedImages []fbc.RelatedImage `json:"relatedImages"`
	} `json:"spec"`
	release string
}

// csvStatusType is the rest of the type that opm decodes a ClusterServiceVersion into.
var csvStatusType = sync.OnceValue(func() *yamljson.Type {
	return yamljson.TypeOf[struct {
		Status v1alpha1.ClusterServiceVersionStatus `json:"status"`
	}](nil)
})

// readCSV decodes the ClusterServiceVersion, and checks its name, version and release.
func (r *reader) readCSV(f *file) (*csv, error) {
	c, unquoted, err := decode[csv](f)
	if err != nil {
		return nil, err
	}
	if c.Metadata.Name == "" {
		const hint = "name it like my-operator.v1.2.0"
		return nil, f.errorAt("the ClusterServiceVersion has no metadata.name", hint, "metadata")
	}
	if c.Spec.Version == "" {
		return nil, f.errorAt("the ClusterServiceVersion has no spec.version", "add a version such as 1.2.0", "spec")
	}
	if strings.Contains(c.Spec.Version, "${") {
		message := "spec.version is " + c.Spec.Version + ", so this is a template and not a release"
		const hint = "name it in the matrix as unreleased, and make a release of it with 'olmcompat release --from'"
		return nil, f.errorAt(message, hint, "spec", "version")
	}
	if _, err := semver.Parse(c.Spec.Version); err != nil {
		return nil, f.errorAt(fmt.Sprintf("spec.version %q is not a semantic version: %v", c.Spec.Version, err),
			`write three numbers with no "v", such as 1.2.0`, "spec", "version")
	}
	if release := c.Spec.Release; release != nil && json.Unmarshal(release, &c.release) != nil {
		if json.Unmarshal(release, new(float64)) != nil {
			return nil, f.errorAt("spec.release must be text or a number", `write it like "1"`, "spec", "release")
		}
		// opm renders a number here in the object form, so the manifest stays as it is.
		c.release = cmp.Or(f.find("spec", "release").Value, string(release))
		unquoted = append(unquoted, unquotedValue{
			at:    f.positionAt("spec", "release"),
			field: "spec.release",
			typed: c.release,
			read:  string(release),
		})
	}
	r.warnUnquoted(unquoted)
	if _, err := c.icon(); err != nil {
		message := "the icon is left out, as its base64data is not base64: " + err.Error()
		// This is no defect, since opm renders the bundle all the same.
		at := f.positionAt("spec", "icon")
		r.report(problem{Finding: warning(diag.RuleBundleFileDropped, at, message, "encode the picture again")})
	}
	r.checkTypes(f, csvStatusType())
	return c, nil
}

// setCSVFields copies the icon, description, edges and metadata from the CSV.
func (b *Bundle) setCSVFields(c *csv) (err error) {
	b.Icon, _ = c.icon() // readCSV warns of an icon that cannot be decoded
	if b.Icon != nil {
		b.Icon.Data = b.interned.bytes(b.Icon.Data)
	}
	b.Description = b.interned.text(c.Spec.Description)
	b.Replaces = c.Spec.Replaces
	b.Skips = c.Spec.Skips
	b.SkipRange = c.Metadata.Annotations["olm.skipRange"]
	b.csvMetadata, err = yamljson.CompactJSON(c.metadata())
	return err
}

// icon returns the CSV's first icon, or nil if it has none.
func (c *csv) icon() (*fbc.Icon, error) {
	if len(c.Spec.Icon) == 0 {
		return nil, nil
	}
	// A folded scalar leaves spaces in the data.
	text := strings.ReplaceAll(c.Spec.Icon[0].Data, " ", "")
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	return &fbc.Icon{Data: data, MediaType: c.Spec.Icon[0].MediaType}, nil
}

// operatorImages returns the images of the operator's own pods that spec.relatedImages lacks.
func (c *csv) operatorImages() []string {
	install := c.Spec.InstallStrategy
	if install.StrategyName != v1alpha1.InstallStrategyNameDeployment {
		return nil
	}
	seen := map[string]bool{}
	for _, related := range c.Spec.RelatedImages {
		seen[related.Image] = true
	}
	var images []string
	for _, deployment := range install.StrategySpec.DeploymentSpecs {
		pod := deployment.Spec.Template.Spec
		for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
			if !seen[container.Image] {
				seen[container.Image] = true
				images = append(images, container.Image)
			}
		}
	}
	return images
}

// csvMetadata is the value of an olm.csv.metadata property.
type csvMetadata struct {
	Annotations    map[string]string                  `json:"annotations,omitempty"`
	APIServices    v1alpha1.APIServiceDefinitions     `json:"apiServiceDefinitions"`
	CRDs           v1alpha1.CustomResourceDefinitions `json:"crdDescriptions"`
	Description    string                             `json:"description,omitempty"`
	DisplayName    string                             `json:"displayName,omitempty"`
	InstallModes   []v1alpha1.InstallMode             `json:"installModes,omitempty"`
	Keywords       []string                           `json:"keywords,omitempty"`
	Labels         map[string]string                  `json:"labels,omitempty"`
	Links          []v1alpha1.AppLink                 `json:"links,omitempty"`
	Maintainers    []v1alpha1.Maintainer              `json:"maintainers,omitempty"`
	Maturity       string                             `json:"maturity,omitempty"`
	MinKubeVersion string                             `json:"minKubeVersion,omitempty"`
	NativeAPIs     []metav1.GroupVersionKind          `json:"nativeAPIs,omitempty"`
	Provider       v1alpha1.AppLink                   `json:"provider"`
}

func (c *csv) metadata() csvMetadata {
	spec := &c.Spec
	return csvMetadata{
		Annotations: c.Metadata.Annotations, Labels: c.Metadata.Labels,
		APIServices: spec.APIServiceDefinitions, CRDs: spec.CustomResourceDefinitions, NativeAPIs: spec.NativeAPIs,
		Description: spec.Description, DisplayName: spec.DisplayName, Keywords: spec.Keywords, Maturity: spec.Maturity,
		InstallModes: spec.InstallModes, MinKubeVersion: spec.MinKubeVersion,
		Links: spec.Links, Maintainers: spec.Maintainers, Provider: spec.Provider,
	}
}
