package hub

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// modeKey is the key in ci.yaml that says how the hub links the package's bundles.
const modeKey = "updateGraph"

// indexMode returns the mode that ci.yaml sets, or else the one that the published bundles are written for.
func (p Package) indexMode() (published.HubMode, error) {
	const hint = "use replaces-mode or semver-mode"
	node := yamledit.Get(p.Settings.Root, modeKey)
	if node != nil && len(node.Content) > 0 {
		return "", diag.Unreadable(p.Settings.At(node), modeKey+" must be one word", hint)
	}
	mode := published.HubMode(yamledit.Text(node))
	if mode == published.ReplacesMode || mode == published.SemverMode {
		return mode, nil
	}
	if mode != "" {
		message := fmt.Sprintf("cannot predict the hub's index for %s %q", modeKey, mode)
		return "", diag.Unreadable(p.Settings.At(node), message, hint)
	}
	usesReplaces := slices.ContainsFunc(p.Bundles, func(b PublishedBundle) bool { return b.Replaces != "" })
	if len(p.Bundles) > 1 && !usesReplaces {
		return published.SemverMode, nil
	}
	return published.ReplacesMode, nil
}

// saveIndexMode writes the mode into a ci.yaml that sets none, because the hub's documents disagree on the default.
func (c *Checkout) saveIndexMode(project *catalog.Project, pkg Package, mode published.HubMode) error {
	if yamledit.Text(pkg.Settings.Root, modeKey) != "" {
		return nil
	}
	if len(pkg.Bundles) > 0 {
		const format = "%s was not set; it is now %s, which is how the published bundles are written"
		c.Report(project, diag.Finding{
			Rule:     diag.RuleHubCheck,
			Severity: diag.Warning,
			Position: pkg.Settings.At(nil),
			Message:  fmt.Sprintf(format, modeKey, mode),
		})
	}
	yamledit.SetText(pkg.Settings.Root, modeKey, string(mode))
	return c.SaveSettings(pkg.Settings)
}
