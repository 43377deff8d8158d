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

func parseVersions(text string) []version.Version {
	var versions []version.Version
	for word := range strings.FieldsSeq(text) {
		versions = append(versions, semver.MustParse(word))
	}
	return versions
}

func TestFormatReleases(t *testing.T) {
	all := parseVersions("1.0.0 1.0.1 1.1.0 1.2.0 1.2.1")
	for _, c := range []struct {
		chosen string
		open   bool
		want   string
	}{
		{"", false, ""},
		{"1.0.0 1.0.1", true, "1.0"},
		{"1.0.0", false, "1.0.0"},
		{"1.0.1 1.1.0", false, "1.0.1..1.1"},
		{"1.0.0 1.0.1 1.2.0 1.2.1", false, "1.0, 1.2"},
		{"1.1.0 1.2.0 1.2.1", true, "1.1+"},
	} {
		if got := formatReleases(parseVersions(c.chosen), all, c.open); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAChannelTakesPrereleasesOnlyIfItHasTheLatest(t *testing.T) {
	all := parseVersions("1.0.0-rc.1 1.0.0 1.1.0-rc.1 1.1.0 1.2.0-rc.1")
	for members, want := range map[string]bool{
		"1.0.0 1.1.0":            false,
		"1.0.0-rc.1 1.0.0 1.1.0": false,
		"1.0.0 1.1.0-rc.1 1.1.0": true,
		"1.0.0-rc.1 1.0.0":       true,
		"1.2.0-rc.1":             true,
	} {
		if got := takesPrereleases(parseVersions(members), all); got != want {
			t.Errorf("a channel with %s: got %t", members, got)
		}
	}
}

func TestANightlyDoesNotCapAChannelThatHadACandidate(t *testing.T) {
	all := parseVersions("1.0.0-rc.1 1.0.0 1.1.0 1.2.0-nightly.1")
	rules := fixedRule("stable", all[:3], all, "") + ", " + fixedRule("nightly", all[3:], all, "")
	text := "{schema: olmcompat/v1, package: a, bundles: b, image: c, channels: [" + rules + "]}"
	m, err := matrix.Parse([]byte(text), "m.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range m.ChannelsOf(append(all, parseVersions("1.1.1 1.2.0")...)) {
		got = append(got, fmt.Sprint(c.Name, c.Members))
	}
	want := []string{"stable[1.0.0-rc.1 1.0.0 1.1.0 1.1.1 1.2.0]", "nightly[1.2.0-nightly.1]"}
	if !slices.Equal(got, want) {
		t.Errorf("%s gives %q", rules, got)
	}
}

func TestAnUnlistedReleaseLeavesItsPublishedCandidateAlone(t *testing.T) {
	all := parseVersions("0.1.0-rc.2 0.1.0 0.1.1-rc.0 0.1.1")
	chosen := []version.Version{all[0], all[3]}
	text := formatExactly(chosen, all)
	set, err := version.ParseSet(text)
	if got := slices.DeleteFunc(slices.Clone(all), set.Contains); err != nil || !sameVersions(got, all[1:3]) {
		t.Errorf("%q leaves %v: %v", text, got, err)
	}
}
