// Package axis describes the software that an operator release depends on, and
// the versions of that software.
//
// An [Axis] is something that a release works with only in some versions. That
// may be its operand, such as PostgreSQL or Istio, or the platform, which is
// Kubernetes or OpenShift.
//
// A line is the unit in which an axis is supported and upgraded. The axis's
// [Granularity] says what that is. Kafka's lines are minor versions such as 3.8
// and 3.9, and PostgreSQL's are major versions such as 15 and 16. A matrix can
// make a channel for each line, and an upgrade plan moves from line to line.
//
// A [Version] is only as exact as its source. A user or an image tag may say
// "3.9", which can mean any patch of 3.9. A release may support all of those
// patches, some of them or none, so a [Verdict] has more answers than yes and no.
package axis
