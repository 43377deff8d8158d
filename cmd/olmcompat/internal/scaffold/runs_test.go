package scaffold

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestANightlyDoesNotCapAChannelThatHadACandidate(t *testing.T) {
	var all []version.Version
	for _, text := range strings.Fields("1.0.0-rc.1 1.0.0 1.1.0 1.2.0-nightly.1") {
		all = append(all, semver.MustParse(text))
	}
	rules := fixedRule("stable", all[:3], all, "") + ", " + fixedRule("nightly", all[3:], all, "")
	m, err := matrix.Parse(
		[]byte("{schema: olmcompat/v1, package: a, bundles: b, image: c, channels: ["+rules+"]}"),
		"m.yaml",
	)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range m.ChannelsOf(append(all, semver.MustParse("1.1.1"), semver.MustParse("1.2.0"))) {
		got = append(got, fmt.Sprint(c.Name, c.Members))
	}
	if want := []string{
		"stable[1.0.0-rc.1 1.0.0 1.1.0 1.1.1 1.2.0]",
		"nightly[1.2.0-nightly.1]",
	}; !slices.Equal(
		got,
		want,
	) {
		t.Errorf("%s gives %q", rules, got)
	}
}
