package supportpage

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// installGuide tells a reader one way to install the operator for the first time, under one OLM.
type installGuide struct {
	olm     graph.OLM
	Heading string `json:"heading"`
	Tasks   []task `json:"tasks"`
}

// task is an instruction, with the manifest or commands that it needs.
type task struct {
	Text string `json:"text"`
	Code string `json:"code"`
}

// installWay is a way to get a release that works with the reader's version of the operand.
type installWay struct {
	release Release
	channel string
	// follows is false if the reader must stay on the release.
	follows bool
	// reason says why the way is safe, or what to watch for.
	reason string
}

// firstInstall returns the guides for both OLMs, best first. It returns nil if no release of the catalog works
// with the version. The table must be a result of [Table.on].
func (t *Table) firstInstall(o Options, row OperandVersion) (guides []installGuide) {
	if !row.isOffered() {
		return nil
	}
	best := t.bestWay(row)
	ways := []installWay{best}
	if other, found := t.wayWithStream(row); found && (!best.follows || other.release.Version != best.release.Version) {
		ways = append(ways, other)
	}
	for i, way := range ways {
		stream := t.safestStream(row.Version, way.release.version())
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			guide := t.guide(o, olm, way, stream)
			if i > 0 {
				guide.Heading = fmt.Sprintf("Or use channel %s, with %s set to %s", way.channel, t.Field, stream)
			}
			guides = append(guides, guide)
		}
	}
	return guides
}

// bestWay follows the version's own channel if it has one, and otherwise stays on the newest release that works.
func (t *Table) bestWay(row OperandVersion) installWay {
	if row.Channel != "" {
		head := t.headOf(row.Channel)
		const format = "It holds only releases that support %s, and ends at %s."
		return installWay{head, row.Channel, true, fmt.Sprintf(format, t.subjectOf(row), head.Version)}
	}
	var best Release
	rank := -1
	for _, r := range t.Releases {
		kind := r.supportFor(row.Version)
		if kind == cellUnsupported || len(r.Channels) == 0 {
			continue
		}
		// Each merit outweighs all of those after it.
		merits := 0
		for _, has := range []bool{!r.Withdrawn, !r.isPrerelease(), kind == cellSupported} {
			if merits *= 2; has {
				merits++
			}
		}
		if merits >= rank {
			best, rank = r, merits
		}
	}
	const reason = "No channel promises to keep this working, so this holds later releases back."
	return installWay{best, t.channelToStayIn(best), false, reason}
}

// wayWithStream follows the default channel, if its newest release works with the version on some stream.
func (t *Table) wayWithStream(row OperandVersion) (way installWay, found bool) {
	head := t.headOf(t.DefaultChannel)
	stream := t.safestStream(row.Version, head.version())
	if !t.hasStreams() || stream == matrix.DefaultStream || head.Withdrawn {
		return installWay{}, false
	}
	const format = "Its newest release, %s, supports %s if %s is %s. A later release in the channel may drop %[4]s."
	reason := fmt.Sprintf(format, head.Version, t.subjectOf(row), t.Field, stream)
	return installWay{head, t.DefaultChannel, true, reason}, true
}

// subjectOf names what a reader wants a release for.
func (t *Table) subjectOf(row OperandVersion) string {
	if t.ignoresOperand {
		return "your platform"
	}
	return t.Operand.Title + " " + row.Version
}

func (t *Table) headOf(channel string) Release {
	return t.release(t.Channels[slices.IndexFunc(t.Channels, func(c Channel) bool { return c.Name == channel })].Head)
}

// guide writes out a way to install, which ends with setting the field to a stream.
func (t *Table) guide(o Options, olm graph.OLM, way installWay, stream string) installGuide {
	if olm == graph.V1 {
		if refused, _ := t.refusedByV1(nil, way.release.Bundle); refused != nil {
			what := "OLM v1 cannot install " + way.release.Version
			return installGuide{olm, what, []task{{Text: what + ": " + refused.Reason + ". " + refused.remedy()}}}
		}
	}
	heading, reason, holds := "Follow channel "+way.channel, way.reason, !way.follows
	if way.follows {
		c := t.catalogs[0]
		if gates := t.assessor.UnheldMigrations(c.anyCluster(olm, nil), c.graph.Channel(way.channel)); len(gates) > 0 {
			reason, holds = reason+" An upgrade in it waits for the migration "+gates[0].Manual+".", true
		}
	}
	if way.follows && olm == graph.V1 && !olmobject.V1CanFollow(way.channel) {
		reason = "A ClusterExtension cannot name the channel " + way.channel + ", so this pins its newest release."
		way.follows, holds = false, true
	}
	if !way.follows {
		heading = "Install " + way.release.Version + ", and stay there"
	}
	var stay *Release
	if holds {
		stay = &way.release
	}
	manifest := t.installManifests(o, way.channel, stay).forOLM(olm)
	tasks := []task{{reason + " " + t.prerequisites(o, olm), manifest}}
	if holds && olm == graph.V0 {
		tasks = append(tasks, t.approveFirst(o, way.release))
	}
	if stream != matrix.DefaultStream {
		tasks = append(tasks, task{Text: fmt.Sprintf("Then set %s to %s in your resource.", t.Field, stream)})
	}
	return installGuide{olm, heading, tasks}
}

// prerequisites says what must exist before the manifest is applied, and introduces it.
func (t *Table) prerequisites(o Options, olm graph.OLM) string {
	request := t.installRequest(o, "")
	if olm == graph.V0 {
		return "The namespace " + request.Namespace + " must exist, and have an OperatorGroup. Your Subscription:"
	}
	const format = "The namespace %s must exist, and have the service account %s, " +
		"with the rights to install the operator. Your ClusterExtension:"
	return fmt.Sprintf(format, request.Namespace, request.InstallerAccount())
}
