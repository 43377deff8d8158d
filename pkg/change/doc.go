// Package change compares a new catalog with the published one.
//
// A catalog that is valid on its own can still break the clusters that follow the previous one.
// Subscriptions name a channel, so a channel that disappears leaves them with a resolution error. Installed
// releases need an edge, so an edge that disappears leaves them stuck. And a cluster never fetches an installed
// bundle again, so a bundle that changes under the same name means two things at once.
//
// [Load] reads the published catalogs from a folder, a file, an image or a git revision. [Pairs] matches each
// package with its counterpart for the same OpenShift version. The methods of [Pair] then say which bundles
// have changed, who can no longer reach a channel's head, and which upgrades reach further than before.
package change
