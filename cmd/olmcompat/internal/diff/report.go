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
	// Packages holds the packages that differ.
	Packages []Package `json:"packages"`
}

// Package is the change to one package, with the targets in which the change is the same.
type Package struct {
	// Name is the package's name.
	Name string `json:"name"`
	// Targets holds the targets in which the package changes in this way.
	Targets []string `json:"targets"`
	// Status is "added", "removed" or "changed".
	Status Status `json:"status"`
	// DefaultChannel is the change of the default channel.
	DefaultChannel *ValueChange `json:"defaultChannel,omitempty"`
	// Added holds the releases that enter the package.
	Added []string `json:"added"`
	// Removed holds the releases that leave it.
	Removed []string `json:"removed"`
	// Edited holds the published releases whose bundles differ.
	Edited []Edit `json:"edited"`
	// Deprecations holds the deprecations that are new, reworded or lifted.
	Deprecations []Deprecation `json:"deprecations"`
	// Channels holds the channels that differ.
	Channels []Channel `json:"channels"`

	// releases holds the releases of both catalogs, so that versions can be written as ranges.
	releases []graph.Release
}

// ValueChange is a value before and after.
type ValueChange struct {
	// Old is the earlier value, or "" if there was none.
	Old string `json:"old"`
	// New is the present value, or "" if there is none.
	New string `json:"new"`
}

// Edit is a published bundle that has changed.
type Edit struct {
	// Version is the release whose bundle differs.
	Version string `json:"version"`
	// Parts names what differs: "image", "relatedImages", or the type of a property.
	Parts []string `json:"parts"`
}

// Deprecation is a change to the message for a package, channel or bundle.
type Deprecation struct {
	fbc.Reference
	// Message is the change in the message.
	Message ValueChange `json:"message"`
}

// Channel is the change to one channel.
type Channel struct {
	// Name is the channel's name.
	Name string `json:"name"`
	// Status is "added", "removed" or "changed".
	Status Status `json:"status"`
	// Head is the channel's head, before and after.
	Head ValueChange `json:"head"`
	// Joined holds the releases that enter the channel.
	Joined []string `json:"joined"`
	// Left holds the releases that leave it.
	Left []string `json:"left"`
	// Relinked holds the releases that stay in the channel, but whose replaces, skips or skipRange change.
	Relinked []string `json:"relinked"`
	// Rerouted holds the upgrades between published releases that change.
	Rerouted []Reroute `json:"rerouted"`
	// Opened holds the new edges that go further than any published one.
	Opened []Jump `json:"opened"`
	// Upgrades holds the subscribers whose upgrades now end on another release.
	Upgrades []Upgrade `json:"upgrades"`
	// Stranded holds the subscribers who could reach the head, and no longer can.
	Stranded []Stranding `json:"stranded"`
	// Refused holds the new upgrades that OLM chooses and then refuses.
	Refused []Refused `json:"refused"`
	// Doubts holds the new upgrades that are unsafe for another reason, or that could not be checked.
	Doubts []Doubt `json:"doubts"`
}

// Reroute groups the subscribers whose next upgrade changes in the same way.
type Reroute struct {
	// From holds the releases that the subscribers run.
	From []string `json:"from"`
	// OLM lists the OLMs under which this happens.
	OLM []graph.OLM `json:"olm"`
	// Before is the release that OLM used to install next, or "" if there was none.
	Before string `json:"before"`
	// To is the release that OLM now installs next, or "" if there is none.
	To string `json:"to"`
}

// Jump groups the releases that can newly upgrade straight to one release.
type Jump struct {
	// From holds the releases that the upgrades start from.
	From []string `json:"from"`
	// To is the release that they lead to.
	To string `json:"to"`
}

// Refused groups the new upgrades to one release that OLM chooses, but does not complete.
type Refused struct {
	// From holds the releases that the upgrades start from.
	From []string `json:"from"`
	// To is the release that they lead to.
	To string `json:"to"`
	// OLM lists the OLMs under which this happens.
	OLM []graph.OLM `json:"olm"`
	// Refusals says why OLM refuses the upgrade from the highest of those releases.
	Refusals []preflight.Refusal `json:"refusals"`
}

// Doubt groups the new upgrades to one release that are not safe for one cause, other than a refusal.
type Doubt struct {
	// From holds the releases that the upgrades start from.
	From []string `json:"from"`
	// To is the release that they lead to.
	To string `json:"to"`
	// OLM lists the OLMs under which this happens.
	OLM []graph.OLM `json:"olm"`
	// Answer is "unsafe" or "unknown".
	Answer upgrade.Answer `json:"answer"`
	// Cause is the kind of reason.
	Cause upgrade.Cause `json:"cause"`
	// Reasons explains the answer.
	Reasons []string `json:"reasons"`
}

// Upgrade groups the subscribers whose upgrades now end on a different release than they did.
type Upgrade struct {
	From []string
	OLM  []graph.OLM
	// To is where they end now, and Before where they ended. The other fields compare those two releases.
	To, Before string
	// Operand holds the operand's versions that are gained and lost. They are known only from a matrix,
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

// UpgradeJSON is the form in which an [Upgrade] is encoded.
type UpgradeJSON struct {
	// From holds the releases that the subscribers run.
	From []string `json:"from"`
	// OLM lists the OLMs under which this happens.
	OLM []graph.OLM `json:"olm"`
	// To is the release on which their upgrades now end.
	To string `json:"to"`
	// Before is the release on which they used to end. The other fields compare the two.
	Before string `json:"before"`
	// With holds the versions that are gained and lost, by the name of the operand or platform.
	With map[string]Delta `json:"with"`
	// Istio repeats the versions of Istio that are gained and lost, if Istio is the operand.
	Istio *Delta `json:"istio,omitempty"`
	// NeedsStream holds the operand's versions that worked by default, and now work only with a stream.
	NeedsStream []string `json:"needsStream,omitempty"`
	// Streams holds the streams that are gained and lost.
	Streams Delta `json:"streams"`
	// Default is the change in the default stream.
	Default *ValueChange `json:"default,omitempty"`
	// Example is the change in the stream of the console's sample resource, if the default is not known.
	Example *ValueChange `json:"example,omitempty"`
}

// JSON returns the upgrade in the form in which it is encoded.
func (u Upgrade) JSON() UpgradeJSON {
	encoded := UpgradeJSON{
		From: u.From, OLM: u.OLM, To: u.To, Before: u.Before, With: map[string]Delta{u.operandAxis.Name: u.Operand},
		NeedsStream: u.NeedsStream, Streams: u.Streams, Default: u.Default, Example: u.Example,
	}
	if u.operandAxis.Name == axis.Istio {
		encoded.Istio = &u.Operand
	}
	for _, other := range u.OtherAxes {
		encoded.With[other.Name] = other.Delta
	}
	return encoded
}

// MarshalJSON encodes [Upgrade.JSON].
func (u Upgrade) MarshalJSON() ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // That choice belongs to the caller's encoder.
	err := encoder.Encode(u.JSON())
	return data.Bytes(), err
}

// Delta is what is gained and lost.
type Delta struct {
	// Gained holds what subscribers gain.
	Gained []string `json:"gained"`
	// Lost holds what they lose.
	Lost []string `json:"lost"`
}

// Stranding groups the subscribers who reached the head, and no longer do.
type Stranding struct {
	// Versions holds the releases that the subscribers run.
	Versions []string `json:"versions"`
	// OLM lists the OLMs under which this happens.
	OLM []graph.OLM `json:"olm"`
	// Reason says why they cannot reach the head.
	Reason string `json:"reason"`
}

// hasChannel reports whether the change to any channel meets a condition.
func (r Report) hasChannel(condition func(Channel) bool) bool {
	return slices.ContainsFunc(r.Packages, func(p Package) bool { return slices.ContainsFunc(p.Channels, condition) })
}

func (r Report) hasDoubt(condition func(Doubt) bool) bool {
	return r.hasChannel(func(c Channel) bool { return slices.ContainsFunc(c.Doubts, condition) })
}
