package matrix

import (
	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Selector says how the operator reads spec.version.
type Selector struct {
	// InstallsIstio is set where the operand is Istio itself, as for Sail, so
	// that changing spec.version is what upgrades Istio.
	InstallsIstio bool
	// Kinds are the custom resources that have the field.
	Kinds []Kind
	// Images are those of the stream named "default". {version} is the release.
	Images map[string]string
}

// Kind is a custom resource that has spec.version, with its own limits.
type Kind struct {
	Name string
	// Istio limits it to the streams of those Istio versions.
	Istio version.Set
	// Aliases says whether it accepts names such as v1.24-latest.
	Aliases bool
	At      diag.Position
}

func (d *decoder) selector(node *yaml.Node) Selector {
	var s Selector
	d.mapping(node, "selector", fields{
		"installsIstio": into(&s.InstallsIstio, d.flag),
		"kinds":         into(&s.Kinds, listOf(d.kind)),
		"images":        into(&s.Images, d.images),
	})
	return s
}

func (d *decoder) kind(node *yaml.Node) Kind {
	k := Kind{Istio: version.All(), Aliases: true, At: d.at(node)}
	d.namedRow(node, "a kind", fields{
		"name":    into(&k.Name, d.name),
		"istio":   into(&k.Istio, d.set),
		"aliases": into(&k.Aliases, d.flag),
	})
	return k
}
