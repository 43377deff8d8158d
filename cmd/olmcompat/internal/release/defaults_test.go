package release_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// installer returns a synced project at release 1.0.0 whose operator installs Istio. keys are added to its selector.
func installer(t *testing.T, keys string) projecttest.Project {
	p := projecttest.Small(t, "selector: {installsIstio: true, "+keys+`}
support:
- {istio: "1.20", operator: "1.0"}
streams:
- {name: v1.20.0, operator: "1.0", istio: 1.20.0, default: "1.0"}
`, "1.0.0")
	update, err := streamsync.Sync(p.Load(), version.Version{Major: 1})
	p.Must(err)
	p.Must(update.Apply(t.Context()))
	return p
}

// moveDefault makes release 1.n, which defaults to Istio 1.(20+n) and drops 1.(18+n). It returns the warnings.
func moveDefault(p projecttest.Project, n int) string {
	opts := release.Options{Add: istio(fmt.Sprintf("1.%d.0", 20+n)), Default: fmt.Sprintf("v1.%d.0", 20+n)}
	if n > 1 {
		opts.Drop = istio(fmt.Sprint("1.", 18+n))
	}
	return fmt.Sprint(add(p, fmt.Sprintf("1.%d.0", n), opts).Warnings)
}

// wantRefused checks which upgrades OLM refuses, among those from each release to each later one.
func wantRefused(p projecttest.Project, want ...string) {
	p.T.Helper()
	var got []string
	project := p.Load()
	releases, checker := project.Releases, preflight.NewChecker(nil, project.Bundles()...)
	for i, from := range releases {
		for _, to := range releases[i+1:] {
			if len(
				checker.CheckUpgrade(&fbc.Bundle{Name: from.Name}, &fbc.Bundle{Name: to.Name}, platform.Platform{}),
			) > 0 {
				got = append(got, fmt.Sprintf("%d>%d", from.Version.Minor, to.Version.Minor))
			}
		}
	}
	if !slices.Equal(got, want) {
		p.T.Errorf("the upgrades %v are refused, want %v", got, want)
	}
}

func TestNoUpgradeIsRefusedWhereTheSelectorSuppliesTheDefault(t *testing.T) {
	p := installer(t, "defaultFrom: selector, addEnum: true")
	for n := 1; n <= 4; n++ {
		moveDefault(p, n)
	}
	wantRefused(p)
	crd := p.Read("bundles/1.4.0/manifests/crd.yaml")
	if !strings.Contains(crd, "v1.20.0") || !strings.Contains(crd, "v1.24.0") || strings.Contains(crd, "default") {
		t.Errorf("want an enum of every stream and no default, got\n%s", crd)
	}
}

func TestALateEnumIsLeftOutWhereTheSelectorSuppliesTheDefault(t *testing.T) {
	p := installer(t, "defaultFrom: selector")
	p.Replace(projecttest.MatrixFile, "defaultFrom", "addEnum: true, defaultFrom")
	if warnings := moveDefault(p, 1); !strings.Contains(warnings, "is given no enum") {
		t.Errorf("warnings: %s", warnings)
	}
	wantRefused(p)
}

func TestAPublishedDefaultCostsEachClusterOneRefusal(t *testing.T) {
	p := installer(t, "addDefault: true")
	moveDefault(p, 1)
	wantRefused(p, "0>1")

	p.Replace(projecttest.MatrixFile, "addDefault: true", "defaultFrom: selector")
	for i, want := range []string{"gives v1.21.0 to every new Demo without spec.version, so the selector never supplies", "asks for what release 1.3.0 cannot install"} {
		if warnings := moveDefault(p, 2+i); !strings.Contains(warnings, want) {
			t.Errorf("want %q, got %s", want, warnings)
		}
	}
	wantRefused(p, "0>1", "0>2", "0>3")

	p.Replace("bundles/1.3.0/manifests/crd.yaml", "default: v1.21.0", "")
	if warnings := moveDefault(p, 4); strings.Contains(warnings, "default") {
		t.Errorf("warnings: %s", warnings)
	}
	wantRefused(p, "0>1", "0>2", "0>3", "0>4", "1>3", "1>4", "2>3", "2>4")
}
