package cluster_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// traits holds the properties that a release in a test's catalog gets by a suffix such as 1.0.0/own.
var traits = map[string]string{
	"":      `{"type": "olm.csv.metadata", "value": {"installModes": [{"type": "AllNamespaces", "supported": true}]}}`,
	"own":   `{"type": "olm.csv.metadata", "value": {"installModes": [{"type": "OwnNamespace", "supported": true}]}}`,
	"max18": `{"type": "olm.maxOpenShiftVersion", "value": "4.18"}`,
	"max19": `{"type": "olm.maxOpenShiftVersion", "value": "4.19"}`,
}

// rendered returns a package. Each channel is written as "stable: 1.0.0 2.0.0", where each release replaces
// the one before. A release in parentheses is replaced, but not in the channel. The first channel is the default.
func rendered(name string, channels ...string) string {
	first, _, _ := strings.Cut(channels[0], ":")
	text := fmt.Sprintf(`{"schema": "olm.package", "name": %q, "defaultChannel": %q}`+"\n", name, first)
	bundles := map[string]string{}
	for _, channel := range channels {
		channel, releases, _ := strings.Cut(channel, ": ")
		var entries []string
		replaces := ""
		for release := range strings.FieldsSeq(releases) {
			v, trait, _ := strings.Cut(strings.Trim(release, "()"), "/")
			if release[0] != '(' {
				bundles[v] = traits[trait]
				entries = append(entries, fmt.Sprintf(`{"name": "%s.v%s", "replaces": %q}`, name, v, replaces))
			}
			replaces = name + ".v" + v
		}
		const format = `{"schema": "olm.channel", "package": %q, "name": %q, "entries": [%s]}` + "\n"
		text += fmt.Sprintf(format, name, channel, strings.Join(entries, ", "))
	}
	for _, v := range slices.Sorted(maps.Keys(bundles)) {
		text += fmt.Sprintf(
			`{"schema": "olm.bundle", "package": %[1]q, "name": "%[1]s.v%[2]s", "image": "b.invalid/b:v1",
			"properties": [{"type": "olm.package", "value": {"packageName": %[1]q, "version": %[2]q}}, %[3]s]}`+"\n",
			name,
			v,
			bundles[v],
		)
	}
	return text
}

// shop writes the catalogs of OpenShift 4.18 and on. Each is the text of the package demo, or "" if it lacks that.
// All of them have the package other.
func shop(t *testing.T, catalogs ...string) string {
	dir := t.TempDir()
	for i, text := range catalogs {
		for name, text := range map[string]string{"demo": text, "other": rendered("other", "stable: 1.0.0 2.0.0")} {
			if text != "" {
				folder := filepath.Join(dir, fmt.Sprintf("v4.%d", 18+i), name)
				must(t, os.MkdirAll(folder, 0o700))
				must(t, os.WriteFile(filepath.Join(folder, "catalog.json"), []byte(text), 0o600))
			}
		}
	}
	return dir
}

func demo(channels ...string) string { return rendered("demo", channels...) }

func openShift4(minor uint64) version.Minor { return version.Minor{Major: 4, Minor: minor} }

func clusterVersion(v string) string {
	return `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version},
  status: {desired: {version: ` + v + `}}}`
}

// checkAll checks every operator of a cluster that runs OpenShift 4.18, unless the options say otherwise.
func checkAll(t *testing.T, opts cluster.Options, objects ...string) *cluster.Report {
	t.Helper()
	report, err := tryCheckAll(t, nil, opts, objects...)
	must(t, err)
	return report
}

func tryCheckAll(
	t *testing.T, packages []cluster.Package, opts cluster.Options, objects ...string,
) (*cluster.Report, error) {
	t.Helper()
	text := strings.Join(append(objects, clusterVersion("4.18.7")), "\n---\n")
	dump, err := cluster.ReadDump(strings.NewReader(text), "dump.yaml")
	must(t, err)
	opts.All = true
	return dump.Check(t.Context(), packages, opts)
}

// summary gives an entry's answer, and each problem's cause, target and last OpenShift.
func summary(s cluster.Subscription) string {
	text := string(s.Answer)
	for _, p := range s.Problems {
		text += fmt.Sprintf(" %s/%s/%s", p.Cause, p.Target, p.Latest)
	}
	return text
}

func expectEntry(t *testing.T, s cluster.Subscription, want, inReason string) {
	t.Helper()
	if got := summary(s); got != want || !strings.Contains(s.Reason, inReason) {
		t.Errorf("%s is %q, because %s; want %q, because %s", s.Name, got, s.Reason, want, inReason)
	}
}
