package matrix

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Schema is the value of a matrix's schema key.
const Schema = "olmcompat/v1"

// Matrix is one package's compatibility matrix. Most fields hold the key of the
// same name, which docs/reference/matrix.md describes.
type Matrix struct {
	// File is the path that the matrix was read from. Paths in the matrix are relative to its folder.
	File string
	// Package is the name of the OLM package.
	Package string
	// Bundles says where to find the bundles of the releases.
	Bundles []Source
	// Published, if set, says where to find what has been published already. Catalogs
	// then start from that, and only add to it. A path may contain {target}.
	Published Source
	// PublishedReleases, if not empty, limits which bundles in a Published folder count as published.
	PublishedReleases version.Set
	// Backports holds the releases that came out after a higher one, in the order in which they came out.
	Backports []Backport
	// Unreleased, if set, is the folder of a bundle that is not a release yet. Only lint adds it to the catalog.
	Unreleased Source
	// Vars holds the values of a bundle template's ${VARIABLES}. In a value, {version} stands for the release.
	Vars map[string]string
	// Image is the pattern of bundle image names; see [Matrix.BundleImage].
	Image string
	// Description and Icon, if set, replace those of the default channel's head.
	Description string
	Icon        Source

	// Axes holds the declared axes, the operand first. If there are none, the operand is Istio.
	Axes    []axis.Axis
	Support []Support
	// SupportFrom says where the bundles state what Support must say.
	SupportFrom []SupportSource
	Streams     []Stream
	Follow      Follow
	Selector    Selector
	Avoid       []Withdrawal
	Gates       []Gate
	// EOL holds the operand's versions that have reached their end of life: those
	// under the key eol, and those that Lifecycle ends before AsOf.
	EOL version.Set
	// AsOf is used in place of today's date, so that output is reproducible.
	// If it is zero, nothing in Lifecycle has ended.
	AsOf      time.Time
	Lifecycle []LifecycleRow

	Channels []ChannelRule
	// DefaultChannel is the name of a channel, or of a rule whose newest channel is the default.
	DefaultChannel string
	Targets        []Target
	// OLM is the generation of OLM that must accept every upgrade: "v0", "v1", or "" if the matrix does not say.
	OLM   string
	Guard Guard
	// Embed is nil if the matrix does not say; see [Matrix.Embeds].
	Embed *bool
	// Any text in Deprecated deprecates the package, and is the message that its users see.
	Deprecated string

	// Warnings point at parts of the file that are valid, but may not mean what their author intended.
	Warnings []diag.Finding

	root *yaml.Node               // the file's content, which [Embed] writes out again
	keys map[string]diag.Position // where each top-level key is in the file
	// bareMajors is true if a row names a whole major version, such as "16", of an operand that goes by minor.
	bareMajors bool
}

// PositionOf returns the position of a top-level key, or of the file's first line if the key is absent.
func (m *Matrix) PositionOf(key string) diag.Position {
	if at, ok := m.keys[key]; ok {
		return at
	}
	return diag.Position{File: m.File, Line: 1}
}

// Source is a path or an image reference, as written in the matrix.
type Source struct {
	Ref string
	At  diag.Position
}

// Support is a row that says that some releases work with some versions of one or more
// axes. Rows that name the same axes are alternatives, and every such group must match.
type Support struct {
	// Operand holds the operand's versions. It is empty if the row does not name the operand.
	Operand version.Set
	// Operator holds the releases that the row is about.
	Operator version.Set
	// With holds the versions of the other axes that the row names.
	With map[string]version.Set
	Note string
	At   diag.Position
}

// Withdrawal is a row under the key avoid. It keeps releases out of every channel.
type Withdrawal struct {
	Operator version.Set
	Note     string
	At       diag.Position
}

// Jumps says how many releases one upgrade may skip. With any value, a release
// accepts upgrades from the channel's previous member and from every version after that.
type Jumps string

// The values of jumps.
const (
	// JumpsAny allows an upgrade from every lower release.
	JumpsAny Jumps = "any"
	// JumpsShared allows an upgrade between releases that support a common line of the operand.
	// It is the default if support rows name the operand, except in a channel for one of its lines.
	JumpsShared Jumps = "shared"
	// JumpsNone allows no release to be skipped.
	JumpsNone Jumps = "none"
	// JumpsPublished gives a new release the same kind of edges as the published head.
	// It is the default if the matrix has a published catalog.
	JumpsPublished Jumps = "published"
)

// ChannelRule describes one channel or, if its name has placeholders, one channel for each
// of their values. The placeholders are {operator}, {major} and the names of axes, such as {istio}.
type ChannelRule struct {
	Name string
	// Operator limits which releases can be members.
	Operator version.Set
	// Operand, if not empty, limits the lines that the operand's placeholder stands for.
	// If the name has no such placeholder, every member must support all of these lines.
	Operand version.Set
	// With limits the lines that the placeholders of the other axes stand for.
	With map[string]version.Set
	// Prereleases lets prereleases be members.
	Prereleases bool
	// OnlyPrereleases lets only prereleases be members.
	OnlyPrereleases bool
	Jumps           Jumps
	// Relink applies Jumps to the published entries too, and not only to new ones.
	Relink bool
	// Mend holds the releases that get an edge to the head if they have no upgrade path to it.
	Mend version.Set
	// Keep, unless it is 0, limits the channel to that many of its newest members.
	Keep int
	// Covers is how many of the operand's newest lines the head must support, on any stream.
	Covers int
	// Any text in Deprecated deprecates the channel, and is the message that its subscribers see.
	Deprecated string
	// Given holds the keys that the matrix writes for this rule. The other fields have their defaults.
	Given map[string]diag.Position
	At    diag.Position
}
