// Package matrix reads a compatibility matrix and answers questions about it.
//
// A matrix belongs to one OLM package. Its support rows say which Istio
// versions a release works with while spec.version is unset; its streams are
// the other values of spec.version. From those, and from the releases that
// exist, its channel rules decide who is in which channel. The matrix knows
// releases by version alone: package catalog joins it with the bundles.
package matrix

import (
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Schema is the value of a matrix's schema key.
const Schema = "olmcompat/v1"

// Matrix is one package's compatibility matrix.
type Matrix struct {
	// File is where it was read from. Its paths start from that file's folder.
	File    string
	Package string
	Bundles []Source
	// Image is the pattern of bundle image names; see [Matrix.BundleImage].
	Image string
	// Description and Icon, if set, replace those of the default channel's head.
	Description string
	Icon        Source

	Support  []Support
	Streams  []Stream
	Selector Selector
	Avoid    []Withdrawal
	Gates    []Gate
	// EOL holds the Istio minors that have reached their end of life.
	EOL version.Set

	Channels []ChannelRule
	// DefaultChannel names a channel, or a rule whose newest channel is meant.
	DefaultChannel string
	Targets        []Target
	// Any text in Deprecated ends the package and tells its users where to go.
	Deprecated string

	keys map[string]diag.Position
}

// At returns the place of a top-level key, or of the file's start if it has no such key.
func (m *Matrix) At(key string) diag.Position {
	if at, ok := m.keys[key]; ok {
		return at
	}
	return diag.Position{File: m.File, Line: 1}
}

// Source is a path or image reference, as written.
type Source struct {
	Ref string
	At  diag.Position
}

// Support says that some releases work with some Istio versions.
type Support struct {
	Istio, Operator version.Set
	Note            string
	At              diag.Position
}

// Withdrawal keeps releases out of every channel.
type Withdrawal struct {
	Operator version.Set
	Note     string
	At       diag.Position
}

// Gate makes stepping stones: a release in To accepts upgrades only from
// From, or from another release in To, which is past the gate already.
type Gate struct {
	To, From version.Set
	Note     string
	At       diag.Position
}

// Bars reports whether the gate forbids the hop.
func (g Gate) Bars(from, to version.Version) bool {
	return g.To.Contains(to) && !g.To.Contains(from) && !g.From.Contains(from)
}

// Jumps says how much one upgrade may skip. Whatever it is, a release accepts
// every version from the channel's previous member up.
type Jumps string

// The values of jumps.
const (
	JumpsAny Jumps = "any"
	// JumpsShared allows releases that share an Istio minor with it.
	JumpsShared Jumps = "shared"
	JumpsNone   Jumps = "none"
)

// ChannelRule makes one channel, or one for each value of the placeholders
// {istio} and {operator} in its name.
type ChannelRule struct {
	Name string
	// Operator limits the members.
	Operator version.Set
	// Istio, if not empty, limits the minors that {istio} takes. Without that
	// placeholder, every member must support all of its minors.
	Istio       version.Set
	Prereleases bool
	Jumps       Jumps
	// Covers is how many of the newest Istio minors the head must serve.
	Covers int
	// Any text in Deprecated ends the channel and tells its users where to go.
	Deprecated string
	At         diag.Position
}

// Target is one catalog to generate, named for an OpenShift version.
type Target struct {
	Name     string
	Operator version.Set
	Metadata fbc.Metadata
	At       diag.Position
}
