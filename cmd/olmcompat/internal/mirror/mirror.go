// Package mirror works out the least that a disconnected cluster needs for its operators' upgrades.
//
// It follows each subscriber through each catalog on the way, and notes the channel entries that OLM chooses. From
// those come the pruned catalogs and their images. oc-mirror can only cut a channel at a version, so its
// configuration asks for the shortest part of each channel that has them all.
package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Mirror is what a cluster needs.
type Mirror struct {
	// Complete is true if the mirror is enough for every operator.
	Complete bool `json:"complete"`
	// Problems says why it may not be enough.
	Problems []Problem `json:"problems"`
	// Catalogs holds what is needed of each catalog.
	Catalogs []*Catalog `json:"catalogs"`
	// Images holds every bundle image and related image that is needed, sorted.
	Images []string `json:"images"`
}

// Problem says why the mirror may not be enough. One that is not about a single subscriber has no kind and name.
type Problem struct {
	// Kind is the kind of the subscriber, such as "Subscription", if the problem is about one.
	Kind string `json:"kind,omitempty"`
	// Namespace is the subscriber's namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the subscriber's name.
	Name string `json:"name,omitempty"`
	// Package is the subscriber's package.
	Package string `json:"package,omitempty"`
	// Reason explains the problem.
	Reason string `json:"reason"`
}

func (p Problem) String() string {
	switch {
	case p.Kind == "":
		return p.Reason
	case p.Namespace == "":
		return fmt.Sprintf("%s %s: %s", p.Kind, p.Name, p.Reason)
	}
	return fmt.Sprintf("%s %s/%s: %s", p.Kind, p.Namespace, p.Name, p.Reason)
}

// Catalog is what is needed of one catalog.
type Catalog struct {
	// Target names the catalog's OpenShift version, such as "v4.20".
	Target string `json:"target,omitempty"`
	// Folder is where the pruned catalog is written, below the output folder.
	Folder string `json:"folder"`
	// CatalogImages holds the catalog's image. There are several if one catalog was read for several OpenShift
	// versions.
	CatalogImages []string `json:"catalogImages"`
	// Full is true if oc-mirror has to copy the whole of each channel.
	Full bool `json:"full,omitempty"`
	// Packages holds the packages that are needed.
	Packages []Package `json:"packages"`

	whole *catalogs.Catalog
	// source is the name of the first CatalogSource or ClusterCatalog that serves it.
	source string
	// served holds the images that the cluster has for it, on each OpenShift that it is used on.
	served map[version.Minor]names
	needs  map[string]*need
}

// Package is what is needed of one package.
type Package struct {
	// Name is the package's name.
	Name string `json:"name"`
	// Channels holds the channels that are needed.
	Channels []Channel `json:"channels"`

	pruned *fbc.Catalog
}

// Channel is what is needed of one channel.
type Channel struct {
	// Name is the channel's name.
	Name string `json:"name"`
	// MinVersion is the lowest version for oc-mirror to copy. Without it, oc-mirror copies only the head, unless
	// [Catalog.Full] is true.
	MinVersion string `json:"minVersion,omitempty"`
	// Bundles names the entries of the pruned channel.
	Bundles []string `json:"bundles"`
}

// finish prunes the catalogs, once all needs are known.
func (m *Mirror) finish() {
	// oc-mirror takes a catalog without packages to mean all of them.
	m.Catalogs = slices.DeleteFunc(m.Catalogs, func(c *Catalog) bool { return len(c.needs) == 0 })
	images := names{}
	for _, c := range m.Catalogs {
		c.prune()
		for _, p := range c.Packages {
			if err := validate(p.pruned); err != nil {
				reason := fmt.Sprintf("%s: opm refuses package %s: %v", c.whole.Label, p.Name, err)
				m.Problems = append(m.Problems, Problem{Package: p.Name, Reason: reason})
			}
			for _, b := range p.pruned.Bundles {
				for _, image := range append(relatedImages(b), b.Image) {
					images[image] = true
				}
			}
		}
	}
	delete(images, "")
	m.Images = append([]string{}, slices.Sorted(maps.Keys(images))...)
	m.Complete = len(m.Problems) == 0
}

func (c *Catalog) prune() {
	minVersions := map[string]map[string]string{}
	for name, n := range c.needs {
		chosen, found := n.minVersions()
		minVersions[name], c.Full = chosen, c.Full || !found
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		p := Package{Name: name, pruned: c.needs[name].prune()}
		channels := map[string]Channel{}
		for _, channel := range p.pruned.Channels {
			kept := Channel{Name: channel.Name}
			for _, e := range channel.Entries {
				kept.Bundles = append(kept.Bundles, e.Name)
			}
			channels[channel.Name] = kept
		}
		// oc-mirror refuses any minVersion in a catalog that it copies in full.
		if !c.Full {
			for channel, minVersion := range minVersions[name] {
				channels[channel] = Channel{channel, minVersion, append([]string{}, channels[channel].Bundles...)}
			}
		}
		p.Channels = slices.SortedFunc(
			maps.Values(channels),
			func(a, b Channel) int { return cmp.Compare(a.Name, b.Name) },
		)
		c.Packages = append(c.Packages, p)
	}
}

func relatedImages(b fbc.Bundle) (images []string) {
	for _, related := range b.RelatedImages {
		images = append(images, related.Image)
	}
	return images
}
