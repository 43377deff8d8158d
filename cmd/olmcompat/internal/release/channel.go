package release

import (
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// asksOnlyForChannel reports whether the options change nothing about a release but its channel.
func (o Options) asksOnlyForChannel() bool {
	return o.Channel != "" && reflect.DeepEqual(o, Options{Version: o.Version, Channel: o.Channel, Created: o.Created})
}

// prepareChannel gives a channel to a release that exists already, so that the offer of one can be taken up afterwards.
func prepareChannel(p *catalog.Project, opts Options, existing catalog.Release) (*Plan, error) {
	others := *p
	others.Releases = slices.DeleteFunc(slices.Clone(p.Releases), func(r catalog.Release) bool {
		return r.Version.EQ(opts.Version)
	})
	n := &nextRelease{Options: opts, project: &others, dir: existing.Dir}
	n.findPredecessors()
	before, err := fileio.ReadFile(p.Matrix.File, fileio.MaxMatrixSize)
	if err != nil {
		return nil, err
	}
	e := &editor{nextRelease: n}
	change := fileio.FileChange{Path: p.Matrix.File, Before: before}
	if change.After, err = e.runStep(e.addChannel, before); err != nil {
		return nil, err
	}
	after := *p
	if after.Matrix, err = matrix.Parse(change.After, change.Path); err != nil {
		return nil, err
	}
	plan := &Plan{Dir: n.dir, Project: &after, Changes: []fileio.FileChange{change}}
	if err := n.buildCatalogs(plan); err != nil {
		return nil, err
	}
	if p.Matrix.IsLocalBundle(existing.Dir) && !p.IsPublished(existing) {
		if err := n.updateHubFiles(plan, os.DirFS(existing.Dir), existing); err != nil {
			return nil, err
		}
	}
	plan.Changes = fileio.WithoutUnchanged(plan.Changes)
	plan.Summary = n.summarizeTargets(plan)
	plan.Warnings = slices.Concat(n.warnings, warningsOf(plan.Outputs))
	return plan, nil
}

// checkChannelTakesIt refuses a release that does not end up in the channel that was asked for.
func (n *nextRelease) checkChannelTakesIt(plan *Plan) error {
	if n.Channel == "" {
		return nil
	}
	at := plan.Project.Matrix.PositionOf("channels")
	for _, o := range plan.Outputs {
		for _, c := range o.Channels {
			if c.Name == n.Channel && c.Has(n.Version) {
				return nil
			} else if c.Name == n.Channel {
				at = c.Rule.At
			}
		}
	}
	return &diag.RefusedError{Findings: []diag.Finding{{
		Rule:     diag.RuleUncoveredRelease,
		Severity: diag.Error,
		Package:  plan.Project.Matrix.Package,
		Position: at,
		Message:  fmt.Sprintf("channel %s does not take %s", n.Channel, n.Version),
		Hint: "widen its rule, or name a new channel; " +
			"a published channel takes only what is above its head, or in its mend",
	}}}
}

// offerChannel returns the command that gives a release a channel of its own.
func offerChannel(m *matrix.Matrix, release version.Version) string {
	return fmt.Sprintf("'olmcompat release %s --channel %s'", release, matrix.OfferedChannel(m.DefaultChannel, release))
}
