// Package diff tells what a change to a catalog does to its subscribers.
//
// A textual diff of a catalog shows edges. What a reviewer needs to know is
// where those edges take people: which heads move, who is upgraded to what
// under OLM v0 and v1, who is left behind, and which versions of the operand,
// streams and defaults they gain or lose on the way.
package diff

import (
	"cmp"
	"context"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Status says what became of a package or channel.
type Status string

// The statuses.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
)

// Report holds the packages that differ, by name.
type Report struct {
	Packages []Package `json:"packages"`
}

// Package is the change to one package, in the targets that it changes alike.
type Package struct {
	Name    string   `json:"name"`
	Targets []string `json:"targets"`
	Status  Status   `json:"status"`
	// DefaultChannel is nil if that stays.
	DefaultChannel *Move `json:"defaultChannel,omitempty"`
	// Added and Removed are versions, and Edited the published ones whose bundles differ.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Edited  []Edit   `json:"edited"`
	// Deprecations are those that are new, reworded or lifted.
	Deprecations []Deprecation `json:"deprecations"`
	Channels     []Channel     `json:"channels"`

	// releases holds those of both sides, so that versions can be written as runs.
	releases []graph.Release
}

// Move is a value before and after. One is empty if there was, or is, none.
type Move struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Edit is a published bundle that has changed.
type Edit struct {
	Version string `json:"version"`
	// Parts are "image", "relatedImages" and the types of properties.
	Parts []string `json:"parts"`
}

// Deprecation is a change to the message for a package, channel or bundle.
type Deprecation struct {
	fbc.Reference
	Message Move `json:"message"`
}

// Channel is the change to one channel.
type Channel struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Head   Move   `json:"head"`
	// Joined and Left are the versions that enter and leave it.
	Joined []string `json:"joined"`
	Left   []string `json:"left"`
	// Relinked are the versions that stay, with other edges leading to them.
	Relinked []string `json:"relinked"`
	// Rerouted are the hops that change among published releases, and Opened the edges that go further than any published one.
	Rerouted []Reroute   `json:"rerouted"`
	Opened   []Jump      `json:"opened"`
	Upgrades []Upgrade   `json:"upgrades"`
	Stranded []Stranding `json:"stranded"`
	Refused  []Refused   `json:"refused"`
}

// Reroute is the subscribers whose next hop changes alike. Before or To is "" where OLM makes none.
type Reroute struct {
	From   []string    `json:"from"`
	OLM    []graph.OLM `json:"olm"`
	Before string      `json:"before"`
	To     string      `json:"to"`
}

// Jump is the releases that may newly upgrade to one in a single hop.
type Jump struct {
	From []string `json:"from"`
	To   string   `json:"to"`
}

// Refused is the new hops to one release that OLM chooses, and then does not go through with.
type Refused struct {
	From []string    `json:"from"`
	To   string      `json:"to"`
	OLM  []graph.OLM `json:"olm"`
	// Refusals are those of the highest release in From.
	Refusals []preflight.Refusal `json:"refusals"`
}

// Upgrade is the subscribers who now end on another release than they did.
type Upgrade struct {
	From []string    `json:"from"`
	OLM  []graph.OLM `json:"olm"`
	// To is where they end now, and Before where they ended, to which the rest compares it.
	To     string `json:"to"`
	Before string `json:"before"`
	// With holds the operand's lines under its name. They are known only from a
	// matrix, or from streams that are named for them. Istio is With["istio"].
	With    map[string]Delta `json:"with"`
	Istio   Delta            `json:"istio,omitzero"`
	Streams Delta            `json:"streams"`
	// Default is the change in what an unset spec.version means. Example is the
	// change in the console's sample resource, given where that is all that is known.
	Default *Move `json:"default,omitempty"`
	Example *Move `json:"example,omitempty"`

	operand axis.Axis
	field   string
}

// Delta is what is gained and lost.
type Delta struct {
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// Stranding is the subscribers who reached the head, and no longer do.
type Stranding struct {
	Versions []string    `json:"versions"`
	OLM      []graph.OLM `json:"olm"`
	Reason   string      `json:"reason"`
}

// Strands reports whether the change leaves anyone behind.
func (r Report) Strands() bool {
	for _, p := range r.Packages {
		for _, c := range p.Channels {
			if len(c.Stranded) > 0 {
				return true
			}
		}
	}
	return false
}

// Options says how catalogs are found and described.
type Options struct {
	// Matrices tell the operands, streams, defaults and bundles of their packages.
	Matrices []*matrix.Matrix
	// Folder is where the catalog lies in a git revision that is named without a path; "" is catalog.
	Folder string
	Source source.Options
}

// Run compares two catalogs. Each is a folder, a file, an image, or a git revision as REV or REV:PATH.
func Run(ctx context.Context, before, after string, opts Options) (Report, error) {
	var sides [2][]fbc.Target
	for i, ref := range []string{before, after} {
		var err error
		if sides[i], err = change.Load(ctx, ref, cmp.Or(opts.Folder, "catalog"), opts.Source); err != nil {
			return Report{}, err
		}
	}
	return compareTargets(ctx, sides[0], sides[1], opts.Matrices), nil
}

// Compare compares two catalogs in memory.
func Compare(before, after *fbc.Catalog, matrices ...*matrix.Matrix) Report {
	return compareTargets(
		context.Background(),
		[]fbc.Target{{Catalog: before}},
		[]fbc.Target{{Catalog: after}},
		matrices,
	)
}
