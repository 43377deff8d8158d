// Package upgrade answers one question: is this move safe?
//
// A [State] is one installation of an operator: its release, channel, catalog and OLM, the versions that
// run beside it, its custom resources, and whatever a cluster shows of it. A [Move] upgrades the operator,
// switches its channel, changes its stream, upgrades its operand or platform, finishes a migration by hand,
// or leaves it as it is.
//
// [Assessor.Assess] asks the matrix whether the result is supported, the upgrade graph whether OLM offers
// the move and can go on from there, and the preflight whether OLM would complete it. The [Assessment]
// lists its reasons, each with a [Cause]. Its [Answer] follows from those alone: unsafe if any reason is
// against the move, otherwise unknown if anything could not be established, and otherwise safe.
//
// A state need not be complete. An axis that it leaves out is not asked about, so a state with only a
// catalog and a release stands for every cluster. A caller that looked for something and could not tell
// must say so in [Cluster.Unknowns].
//
// To assess several moves in a row, give each the state that [Assessor.After] returns for the one before.
package upgrade
