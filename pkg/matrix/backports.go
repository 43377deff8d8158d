package matrix

import (
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Backport is a row under the key backports. It says that a release came out when a higher one existed already,
// which a folder of bundles does not show.
type Backport struct {
	Operator version.Version
	// After is the highest release that existed then.
	After version.Version
	At    diag.Position
}

// IsRecorded reports whether a release in the Published folder of bundles counts as published.
func (m *Matrix) IsRecorded(release version.Version) bool {
	isBackport := slices.ContainsFunc(m.Backports, func(b Backport) bool { return b.Operator.EQ(release) })
	return !isBackport && (m.PublishedReleases.IsEmpty() || m.PublishedReleases.Contains(release))
}

// OfferedChannel returns a name for the channel of a release that no channel takes.
func OfferedChannel(defaultChannel string, release version.Version) string {
	if version.IsPrerelease(release) {
		return "nightly"
	}
	if placeholderOrNumber.MatchString(defaultChannel) {
		defaultChannel = "stable"
	}
	return defaultChannel + "-" + version.MinorOf(release).String()
}

var placeholderOrNumber = regexp.MustCompile(`[{\d]`)

func (d *decoder) backport(node *yaml.Node) Backport {
	row := Backport{At: d.at(node)}
	problemsBefore := len(d.problems)
	d.mapping(node, "a backport", fields{
		"operator": into(&row.Operator, d.release),
		"after":    into(&row.After, d.release),
	}, "operator", "after")
	if len(d.problems) == problemsBefore && row.After.LTE(row.Operator) {
		d.fail(row.At, fmt.Sprintf("%s is no backport if it came out after %s", row.Operator, row.After),
			"in after, name the highest release that existed then")
	}
	return row
}

func (d *decoder) release(node *yaml.Node) version.Version {
	text := d.name(node)
	release, err := version.Parse(text)
	if err != nil && text != "" {
		d.fail(d.at(node), err.Error(), "")
	}
	return release
}
