package diff

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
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

// Package is the change to one package, with the targets in which the change is the same.
type Package struct {
	Name    string   `json:"name"`
	Targets []string `json:"targets"`
	Status  Status   `json:"status"`
	// DefaultChannel is nil if the default channel does not change.
	DefaultChannel *ValueChange `json:"defaultChannel,omitempty"`
	// Added and Removed are the versions that enter and leave the package.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	// Edited holds the published releases whose bundles differ.
	Edited []Edit `json:"edited"`
	// Deprecations are those that are new, reworded or lifted.
	Deprecations []Deprecation `json:"deprecations"`
	Channels     []Channel     `json:"channels"`

	// releases holds the releases of both catalogs, so that versions can be written as ranges.
	releases []graph.Release
}

// ValueChange is a value before and after. Old or New is "" if there was, or is, no value.
type ValueChange struct {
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
	Message ValueChange `json:"message"`
}

// Channel is the change to one channel.
type Channel struct {
	Name   string      `json:"name"`
	Status Status      `json:"status"`
	Head   ValueChange `json:"head"`
	// Joined and Left are the versions that enter and leave it.
	Joined []string `json:"joined"`
	Left   []string `json:"left"`
	// Relinked are the versions that stay in the channel, but whose replaces, skips or skipRange change.
	Relinked []string `json:"relinked"`
	// Rerouted holds the upgrades between published releases that change.
	Rerouted []Reroute `json:"rerouted"`
	// Opened holds the new edges that go further than any published one.
	Opened   []Jump      `json:"opened"`
	Upgrades []Upgrade   `json:"upgrades"`
	Stranded []Stranding `json:"stranded"`
	Refused  []Refused   `json:"refused"`
	Doubts   []Doubt     `json:"doubts"`
}

// Reroute groups the subscribers whose next upgrade changes in the same way. Before or To is "" if
// OLM made, or makes, no upgrade.
type Reroute struct {
	From   []string    `json:"from"`
	OLM    []graph.OLM `json:"olm"`
	Before string      `json:"before"`
	To     string      `json:"to"`
}

// Jump groups the releases that can newly upgrade straight to one release.
type Jump struct {
	From []string `json:"from"`
	To   string   `json:"to"`
}

// Refused groups the new upgrades to one release that OLM chooses, but does not complete.
type Refused struct {
	From []string    `json:"from"`
	To   string      `json:"to"`
	OLM  []graph.OLM `json:"olm"`
	// Refusals are those of the highest release in From.
	Refusals []preflight.Refusal `json:"refusals"`
}

// Doubt groups the new upgrades to one release that are not safe for one cause, other than a refusal.
type Doubt struct {
	From []string    `json:"from"`
	To   string      `json:"to"`
	OLM  []graph.OLM `json:"olm"`
	// Answer is unsafe or unknown.
	Answer  upgrade.Answer `json:"answer"`
	Cause   upgrade.Cause  `json:"cause"`
	Reasons []string       `json:"reasons"`
}

// Upgrade groups the subscribers whose upgrades now end on a different release than they did.
type Upgrade struct {
	From []string
	OLM  []graph.OLM
	// To is where they end now, and Before where they ended. The other fields compare those two releases.
	To, Before string
	// Operand holds the operand's lines that are gained and lost. They are known only from a matrix,
	// or from streams that are named for them.
	Operand Delta
	// NeedsStream holds the operand's versions that worked with the field unset, and that now only a stream serves.
	NeedsStream []string
	OtherAxes   []AxisDelta
	Streams     Delta
	// Default is the change in the stream that an unset field stands for, or nil.
	Default *ValueChange
	// Example is the change in the stream of the console's sample resource. It is set only if the
	// default is not known.
	Example *ValueChange

	operandAxis axis.Axis
	// field is the field of the custom resource that picks a stream.
	field string
}

// AxisDelta is what is gained and lost on an axis other than the operand.
type AxisDelta struct {
	axis.Axis
	Delta
}

// MarshalJSON writes Operand and OtherAxes under their axes' names in "with". For Istio it repeats Operand as "istio".
func (u Upgrade) MarshalJSON() ([]byte, error) {
	var istio *Delta
	if u.operandAxis.Name == axis.Istio {
		istio = &u.Operand
	}
	with := map[string]Delta{u.operandAxis.Name: u.Operand}
	for _, other := range u.OtherAxes {
		with[other.Name] = other.Delta
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // That choice belongs to the caller's encoder.
	err := encoder.Encode(struct {
		From        []string         `json:"from"`
		OLM         []graph.OLM      `json:"olm"`
		To          string           `json:"to"`
		Before      string           `json:"before"`
		With        map[string]Delta `json:"with"`
		Istio       *Delta           `json:"istio,omitempty"`
		NeedsStream []string         `json:"needsStream,omitempty"`
		Streams     Delta            `json:"streams"`
		Default     *ValueChange     `json:"default,omitempty"`
		Example     *ValueChange     `json:"example,omitempty"`
	}{
		From:        u.From,
		OLM:         u.OLM,
		To:          u.To,
		Before:      u.Before,
		With:        with,
		NeedsStream: u.NeedsStream,
		Istio:       istio,
		Streams:     u.Streams,
		Default:     u.Default,
		Example:     u.Example,
	})
	return data.Bytes(), err
}

// Delta is what is gained and lost.
type Delta struct {
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// Stranding groups the subscribers who reached the head, and no longer do.
type Stranding struct {
	Versions []string    `json:"versions"`
	OLM      []graph.OLM `json:"olm"`
	Reason   string      `json:"reason"`
}

// hasChannel reports whether the change to any channel meets a condition.
func (r Report) hasChannel(condition func(Channel) bool) bool {
	return slices.ContainsFunc(r.Packages, func(p Package) bool { return slices.ContainsFunc(p.Channels, condition) })
}

func (r Report) hasDoubt(condition func(Doubt) bool) bool {
	return r.hasChannel(func(c Channel) bool { return slices.ContainsFunc(c.Doubts, condition) })
}
