// Package graph predicts the upgrades that OLM makes in a catalog.
//
// Each entry of a channel names the releases that may upgrade to it: one in
// replaces, any number in skips, and a range of versions in skipRange. This
// package says that the entry accepts those releases. The installed release need
// not be in the channel, or even in the catalog. Often several entries accept it,
// and the two generations of OLM choose between them differently.
//
// OLM v0 finds the channel's head, which is the one entry that no other replaces
// or skips. It follows replaces from there, leaving out skipped entries, and
// upgrades to the entry nearest the head that accepts the installed release. It
// never compares versions, so it can downgrade, or go round in a loop.
//
// OLM v1 has no notion of a head. It considers the entries that accept the
// installed release, and that release itself. Of those it takes the highest
// version, but it prefers any bundle that is not deprecated.
//
// [New] builds the graph of one package. [Package.Next] returns the next upgrade for
// a [Subscription], and [Package.Path] returns all of them, and why they end where they do.
package graph
