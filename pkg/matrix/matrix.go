// Package matrix reads a compatibility matrix and answers questions about it.
//
// A matrix belongs to one OLM package. Its support rows say which versions of
// each axis a release works with while spec.version is unset; its streams are
// the other values of that field. [Matrix.SupportOf] gives the verdict on any pair,
// and the channel rules decide from it who is in which channel. The matrix
// knows releases by version alone: package catalog joins it with the bundles.
//
// The first axis is the operand. Fields that are named Istio hold its versions,
// whichever it is, and methods named Operand read them.
package matrix

import (
	"time"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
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
	// Published, if set, is where the record of what is published lies. Catalogs then
	// start from that and only add to it. A path may have {target} in it.
	Published Source
	// Recorded, unless it is empty, holds the only bundles of a published folder that count as published.
	Recorded version.Set
	// Unreleased, if set, is the folder of a bundle that is not a release yet, which only lint adds to the catalog.
	Unreleased Source
	// Vars holds the values of a bundle template's ${VARIABLES}. {version} is the release.
	Vars map[string]string
	// Image is the pattern of bundle image names; see [Matrix.BundleImage].
	Image string
	// Description and Icon, if set, replace those of the default channel's head.
	Description string
	Icon        Source

	// Axes are those declared. If there are none, the operand is Istio.
	Axes     []axis.Axis
	Support  []Support
	Streams  []Stream
	Follow   Follow
	Selector Selector
	Avoid    []Withdrawal
	Gates    []Gate
	// EOL holds the versions of the operand that have reached their end of life, by the key eol or by Lifecycle.
	EOL version.Set
	// AsOf is the only clock that output depends on. If it is zero, nothing in Lifecycle has ended.
	AsOf      time.Time
	Lifecycle []Life

	Channels []ChannelRule
	// DefaultChannel names a channel, or a rule whose newest channel is meant.
	DefaultChannel string
	Targets        []Target
	// OLM is the one that must accept every hop: "v0", "v1", or "" if the matrix does not say.
	OLM   string
	Guard Guard
	// Any text in Deprecated ends the package and tells its users where to go.
	Deprecated string

	// Warnings are about what was read, but may not mean what it seems to.
	Warnings []diag.Finding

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

// Support says that some releases work with some versions of one or more axes.
// Rows that name the same axes are alternatives, and each such group must hold.
type Support struct {
	// Operand is empty if the row does not name the operand.
	Operand, Operator version.Set
	// With holds the versions of the other axes that it names.
	With map[string]version.Set
	Note string
	At   diag.Position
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
	// JumpsShared allows releases that share a line of the operand with it.
	JumpsShared Jumps = "shared"
	JumpsNone   Jumps = "none"
	// JumpsPublished goes on as the published entries do, and is the default where there are any.
	JumpsPublished Jumps = "published"
)

// ChannelRule makes one channel, or one for each value of the placeholders
// in its name: {operator}, {major}, and an axis's name such as {istio}.
type ChannelRule struct {
	Name string
	// Operator limits the members.
	Operator version.Set
	// Operand, if not empty, limits the lines that the operand's placeholder takes.
	// Without that placeholder, every member must support all of its lines.
	Operand version.Set
	// With limits the lines that the placeholders of other axes take.
	With        map[string]version.Set
	Prereleases bool
	// NoFinals keeps all but prereleases out.
	NoFinals bool
	Jumps    Jumps
	// Relink gives the published entries the edges of Jumps too.
	Relink bool
	// Mend holds the releases that get an edge to the head if they have no way there.
	Mend version.Set
	// Keep, unless it is 0, is how many of its newest members a channel keeps.
	Keep int
	// Covers is how many of the operand's newest lines the head must serve.
	Covers int
	// Any text in Deprecated ends the channel and tells its users where to go.
	Deprecated string
	At         diag.Position
}

// Target is one catalog to generate, most often named for an OpenShift version.
type Target struct {
	Name     string
	Operator version.Set
	Metadata fbc.Metadata
	// Frozen keeps the target's published catalog from taking releases or channels.
	Frozen bool
	// Lifecycle adds the releases' dates to its catalog, for OpenShift's console.
	Lifecycle bool
	// Platform comes from the name or, if that has no OpenShift version, from the key kubernetes.
	Platform platform.Platform
	At       diag.Position
}
