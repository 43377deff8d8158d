package matrix

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Guard says how each release holds back an upgrade that does not suit the cluster. The zero value is no guard.
type Guard struct {
	// Image has olmcompat on its PATH. It is set only for [GuardContainer].
	Image string
	Runs  GuardPlace
}

// GuardPlace is where the guard runs.
type GuardPlace string

// The values of runs.
const (
	// GuardContainer is beside the operator, in its pod.
	GuardContainer GuardPlace = "container"
	// GuardOperator is inside the operator. Stored matrices and published guard tables
	// can have this value, but a new release cannot be given such a guard.
	GuardOperator GuardPlace = "operator"
	// GuardNowhere still gives a release its table, which the guards of earlier ones need.
	GuardNowhere GuardPlace = "nowhere"
)

// Holds reports whether there is a guard that runs.
func (p GuardPlace) Holds() bool { return p != "" && p != GuardNowhere }

func (d *decoder) guard(node *yaml.Node) Guard {
	g, before := Guard{Runs: GuardContainer}, len(d.problems)
	given := d.mapping(node, "guard", fields{
		"image": into(&g.Image, d.name),
		"runs":  into(&g.Runs, oneOf(d, GuardContainer, GuardOperator, GuardNowhere)),
	})
	const sample = "write guard: {image: registry.example.com/olmcompat:v1}"
	switch name := g.Image[strings.LastIndexByte(g.Image, '/')+1:]; {
	case len(d.problems) > before:
	case g.Runs == GuardContainer && g.Image == "":
		d.fail(d.at(node), `guard has no "image"`, sample)
	case g.Runs != GuardContainer && g.Image != "":
		d.fail(given["image"], "with runs: "+string(g.Runs)+" there is no container to take the image", "remove image")
	case g.Image != "" && (!strings.Contains(name, ":") || strings.ContainsAny(g.Image, " \t{}")):
		d.fail(given["image"], "the guard's image needs a name with a tag or a digest", sample)
	}
	return g
}
