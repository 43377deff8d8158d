package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var onFirstRelease = subscribed("demo", "stable", "1.0.0", "")

func TestProblemsOnTheWayToALaterOpenShift(t *testing.T) {
	whole := demo("stable: 1.0.0 2.0.0 3.0.0")
	for name, c := range map[string]struct {
		catalogs     []string
		want, advice string
	}{
		"fine": {[]string{whole, whole}, "safe", ""},
		"ahead of the next head": {
			[]string{whole, demo("stable: 0.9.0")}, "safe", "",
		},
		"gone": {
			[]string{whole, ""}, "unsafe package-gone/v4.19/4.18", "on OpenShift 4.18 at the latest, uninstall it",
		},
		"gone on the way": {
			[]string{whole, whole, "", whole},
			"unsafe package-gone/v4.20/4.19", "on OpenShift 4.19 at the latest, uninstall it",
		},
		"renamed": {
			[]string{demo("stable: 1.0.0", "v2: 1.0.0 2.0.0"), demo("v2: 1.0.0 2.0.0")},
			"unsafe channel-gone/v4.19/4.18", "on OpenShift 4.18 at the latest, switch to channel v2",
		},
		"a channel for each OpenShift": {
			[]string{demo("stable: 1.0.0"), demo("next: (1.0.0) 2.0.0")},
			"unsafe channel-gone/v4.19/4.19", "as soon as the cluster runs OpenShift 4.19, switch to channel next",
		},
		"pruned": {
			[]string{whole, demo("stable: 3.0.0 4.0.0")},
			"unsafe stranded/v4.19/4.18", "on OpenShift 4.18 at the latest, upgrade to 3.0.0",
		},
		"pruned twice": {
			[]string{whole, demo("stable: 3.0.0 4.0.0"), demo("stable: (4.0.0) 5.0.0")},
			"unsafe stranded/v4.19/4.18",
			"on OpenShift 4.18 at the latest, upgrade to 3.0.0; on OpenShift 4.19 at the latest, upgrade to 4.0.0",
		},
		"mended only by an earlier catalog": {
			[]string{whole, demo("stable: 1.0.0 1.1.0", "new: 3.0.0"), demo("stable: 3.0.0")},
			"unsafe stranded/v4.20/4.18", "on OpenShift 4.18 at the latest, upgrade to 3.0.0",
		},
		"capped": {
			slices.Repeat([]string{demo("stable: 1.0.0/max18 2.0.0")}, 2),
			"unsafe max-openshift/v4.19/4.18", "on OpenShift 4.18 at the latest, upgrade to 2.0.0",
		},
		"capped by a release that later catalogs lack": {
			[]string{demo("stable: 1.0.0/max19 2.0.0"), demo("stable: (1.0.0) 2.0.0"), demo("stable: (1.0.0) 2.0.0")},
			"unsafe max-openshift/v4.20/4.19", "on OpenShift 4.19 at the latest, upgrade to 2.0.0",
		},
		"capped at the head too": {
			slices.Repeat([]string{demo("stable: 1.0.0/max18 2.0.0 3.0.0/max18")}, 2),
			"unsafe max-openshift/v4.19/4.18",
			"on OpenShift 4.18 at the latest, upgrade to 2.0.0, and then stay there, with manual approval",
		},
		"stuck": {
			slices.Repeat([]string{demo("stable: 2.0.0", "old: 1.0.0 2.0.0")}, 2),
			"unsafe stuck/v4.18/4.18", "on OpenShift 4.18 at the latest, switch to channel old",
		},
		"stuck until the move": {
			[]string{demo("stable: 2.0.0"), whole},
			"unsafe stuck/v4.18/4.18", "upgrade it on OpenShift 4.19, whose catalog has a way ahead for it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			opts := cluster.Options{
				Catalog:   shop(t, c.catalogs...),
				OpenShift: openShift4(uint64(17 + len(c.catalogs))),
			}
			report := checkAll(t, opts, onFirstRelease)
			s := report.Subscriptions[0]
			expectEntry(t, s, c.want, "")
			if report.Safe() != (c.want == "safe") {
				t.Errorf("the report is safe: %v", report.Safe())
			}
			if len(s.Problems) > 0 && s.Problems[0].Advice[0] != c.advice {
				t.Errorf("the advice is %q, want %q", s.Problems[0].Advice, c.advice)
			}
		})
	}
}

var adviceStep = regexp.MustCompile(`OpenShift 4\.(\d+)|switch to channel (\w+)|upgrade to ([\d.]+\d)`)

// TestFollowingTheAdviceLeavesNoProblem does what the advice says, and then checks each upgrade of OpenShift afresh.
func TestFollowingTheAdviceLeavesNoProblem(t *testing.T) {
	random, followed := rand.New(rand.NewPCG(23, 1)), 0
	for range 150 {
		suffixes := make([]string, 8)
		for i := range suffixes {
			suffixes[i] = []string{"", "", "", "/max18", "/max19"}[random.IntN(5)]
		}
		// spans holds the first and the last major version of each channel, on each OpenShift.
		var spans [3]map[string][2]int
		var catalogs []string
		for i := range spans {
			spans[i] = map[string][2]int{}
			var channels []string
			for _, name := range []string{"stable", "fast"} {
				first := 1 + random.IntN(1+2*i)
				if i > 0 && name == "stable" && random.IntN(4) == 0 {
					continue
				}
				spans[i][name] = [2]int{first, first + random.IntN(3)}
				channel := name + ":"
				for major := first; major <= spans[i][name][1]; major++ {
					channel += fmt.Sprintf(" %d.0.0%s", major, suffixes[major])
				}
				channels = append(channels, channel)
			}
			catalogs = append(catalogs, demo(channels...))
		}
		dir := shop(t, catalogs...)
		s := checkAll(t, cluster.Options{Catalog: dir, OpenShift: openShift4(20)}, onFirstRelease).Subscriptions[0]
		if s.Safe || strings.Contains(s.Advice[0], "uninstall") {
			continue
		}
		followed++
		channel, major, at := "stable", 1, 0
		// moveTo may leave a channel to be switched as soon as the cluster has arrived.
		moveTo := func(step int, switchesThere bool) {
			for ; at < step; at++ {
				span, hasChannel := spans[at+1][channel]
				isCapped := suffixes[major] == "/max18" || suffixes[major] == "/max19" && at == 1
				if isCapped || (!hasChannel || major < span[0]) && (!switchesThere || at+1 < step) {
					t.Fatalf(
						"%q leaves %d.0.0 in %s with a problem on 4.%d:\n%v",
						s.Advice[0],
						major,
						channel,
						19+at,
						spans,
					)
				}
			}
		}
		for clause := range strings.SplitSeq(s.Advice[0], "; ") {
			for _, match := range adviceStep.FindAllStringSubmatch(clause, -1) {
				if minor, err := strconv.Atoi(match[1]); err == nil {
					moveTo(minor-18, strings.HasPrefix(clause, "as soon as"))
					continue
				}
				to := major
				if match[2] != "" {
					channel = match[2]
				} else {
					to = int(match[3][0] - '0')
				}
				if span := spans[at][channel]; major < span[0] || to < major || to > span[1] {
					t.Fatalf("%q cannot be followed at %q:\n%v", s.Advice[0], match[0], spans)
				}
				major = to
			}
		}
		moveTo(2, false)
	}
	if followed < 20 {
		t.Errorf("only %d catalogs gave advice to follow", followed)
	}
}

func TestProblemsToday(t *testing.T) {
	failed := strings.Replace(onFirstRelease, "status: {", "status: {conditions: [{type: ResolutionFailed}], ", 1)
	for want, c := range map[string]struct{ catalog, subscription string }{
		"safe":                           {demo("stable: 1.0.0 2.0.0"), onFirstRelease},
		"unsafe package-gone/v4.18/4.18": {"", onFirstRelease},
		"unsafe channel-gone/v4.18/4.18": {demo("fast: 1.0.0"), onFirstRelease},
		"unsafe stuck/v4.18/4.18":        {demo("stable: 1.0.0"), failed},
	} {
		expectEntry(
			t,
			checkAll(t, cluster.Options{Catalog: shop(t, c.catalog)}, c.subscription).Subscriptions[0],
			want,
			"",
		)
	}
}

func TestACatalogThatCannotBeReadIsNeverSafe(t *testing.T) {
	whole := demo("stable: 1.0.0 2.0.0")
	planned := subscribed("demo", "stable", "1.0.0", "2.0.0")
	for inReason, catalogs := range map[string][]string{
		"no catalog for OpenShift 4.19": {whole},
		"v4.19/demo/catalog.json":       {whole, whole[:len(whole)-9]},
		"v4.18/demo/catalog.json":       {whole[:len(whole)-9], whole},
		"has no readable bundle":        {whole, strings.Replace(whole, `"version": "2.0.0"`, `"version": "two"`, 1)},
	} {
		opts := cluster.Options{Catalog: shop(t, catalogs...), OpenShift: openShift4(19)}
		s := checkAll(t, opts, planned).Subscriptions[0]
		if s.Safe || !strings.Contains(filepath.ToSlash(s.Reason), inReason) {
			t.Errorf("got %s, because %s; want a reason with %s", s.Answer, s.Reason, inReason)
		}
	}
	expectEntry(t, checkAll(t, cluster.Options{}, planned).Subscriptions[0], "unknown", "names no CatalogSource")
}

func TestABrokenSubscriptionNamesItsNeighbours(t *testing.T) {
	whole, other := demo("stable: 1.0.0"), subscribed("other", "stable", "1.0.0", "")
	elsewhere := strings.Replace(other, "namespace: ops", "namespace: zoo", 1)
	got := checkAll(t, cluster.Options{Catalog: shop(t, whole, ""), OpenShift: openShift4(19)},
		onFirstRelease, other, elsewhere).Subscriptions
	expectEntry(t, got[0], "unsafe package-gone/v4.19/4.18", "also stops the upgrades of other")
	expectEntry(t, got[1], "safe", "")
	if !slices.Equal(got[0].Problems[0].Blocks, []string{"other"}) ||
		!slices.Equal(got[1].BlockedBy, []string{"demo"}) ||
		len(got[0].BlockedBy)+len(got[2].BlockedBy) > 0 {
		t.Errorf("got %+v", got)
	}

	got = checkAll(t, cluster.Options{Catalog: shop(t, "")}, onFirstRelease, other).Subscriptions
	expectEntry(t, got[1], "unsafe", "resolves nothing in the namespace, because of demo")

	// OLM resolves a Subscription that has no upgrade without an error.
	got = checkAll(t, cluster.Options{Catalog: shop(t, demo("stable: 2.0.0"))}, onFirstRelease, other).Subscriptions
	if len(got[0].Problems[0].Blocks)+len(got[1].BlockedBy) > 0 || !got[1].Safe {
		t.Errorf("got %+v", got)
	}
}

func installedCSV(name, metadata, spec string) string {
	return fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
  metadata: {namespace: ops, name: %s, %s}, spec: {%s}}`, name, metadata, spec)
}

const cappedAt18 = `annotations: {operatorframework.io/properties:
  '{"properties": [{"type": "olm.maxOpenShiftVersion", "value": "4.18"}]}'}`

func TestTheClustersCSVsCount(t *testing.T) {
	pruned := demo("stable: (1.0.0) 2.0.0")
	opts := cluster.Options{Catalog: shop(t, pruned, pruned), OpenShift: openShift4(19)}
	for _, c := range []struct{ csv, want, inReason string }{
		{installedCSV("demo.v1.0.0", cappedAt18, ""), "unsafe max-openshift/v4.19/4.18", "holds the cluster"},
		{installedCSV("demo.v1.0.0", "", ""), "safe", ""},
		{installedCSV("demo.v1.0.0", "annotations: {operatorframework.io/properties: x}", ""), "unknown", "ops/demo.v1.0.0"},
		{installedCSV("copy.v1.0.0", "labels: {olm.copiedFrom: x}, "+cappedAt18, ""), "unknown", "no catalog has it"},
	} {
		report := checkAll(t, opts, onFirstRelease, c.csv, installedCSV("demo-hold", "", ""))
		expectEntry(t, report.Subscriptions[0], c.want, c.inReason)
		if len(report.Unmanaged) > 0 {
			t.Errorf("%s counts as unmanaged", report.Unmanaged[0].Name)
		}
	}

	report := checkAll(t, opts, subscribed("demo", "stable", "2.0.0", ""),
		installedCSV("left.v1.0.0", cappedAt18, ""), installedCSV("packageserver", "", "version: 0.0.1"))
	expectEntry(t, report.Unmanaged[0], "unsafe max-openshift/v4.19/4.18", "")
	expectEntry(t, report.Unmanaged[1], "safe", "")
	if report.Safe() || !report.Subscriptions[0].Safe {
		t.Errorf("got %s", report)
	}
}

func TestAVersionRangeCanStrandAClusterExtension(t *testing.T) {
	dir := shop(t, demo("stable: 1.0.0 2.0.0"), demo("stable: (1.0.0) 2.0.0"))
	check := func(filter string) cluster.Subscription {
		object := strings.ReplaceAll(extension("1.0.0", filter), "lens", "demo")
		return checkAll(t, cluster.Options{Catalog: dir, OpenShift: openShift4(19)}, object).Subscriptions[0]
	}
	expectEntry(t, check(""), "safe", "")
	pinned := check("version: 1.0.0")
	expectEntry(t, pinned, "unsafe stranded/v4.19/4.18", "")
	if want := "on OpenShift 4.18 at the latest, remove the version range 1.0.0"; pinned.Advice[0] != want {
		t.Errorf("the advice is %q", pinned.Advice)
	}
}

func TestProblemsUnderOLMV1(t *testing.T) {
	const refused = "unsafe olm-v1-unsupported/v4.18/"
	webhooks := installedCSV("demo.v1.0.0", "", `installModes: [`+allNamespaces+`], install: {strategy: deployment},
		webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: v.example.com, deploymentName: a}]`)
	for _, c := range []struct{ channel, csv, want, inReason, advice string }{
		{"stable: 1.0.0 2.0.0", "", "unknown", "without the manifests", "check with the bundles"},
		{"stable: 1.0.0 2.0.0/own", "", refused, "upgrade from 1.0.0 to 2.0.0", "version to 1.0.0"},
		{"stable: 1.0.0/own 2.0.0", "", refused, "refuses to install 1.0.0", "keep it under OLM v0"},
		{"stable: 1.0.0", webhooks, refused, "needs OpenShift 4.21", "keep it under OLM v0"},
	} {
		opts := cluster.Options{Catalog: shop(t, demo(c.channel)), OLMV1: true}
		s := checkAll(t, opts, onFirstRelease, c.csv).Subscriptions[0]
		expectEntry(t, s, c.want, c.inReason)
		if !strings.Contains(strings.Join(s.Advice, "\n"), c.advice) {
			t.Errorf("the advice for %s is %q", c.channel, s.Advice)
		}
	}
}

func TestSomePackagesHaveAMatrixAndOthersNone(t *testing.T) {
	const text = `{schema: olmcompat/v1, package: demo, bundles: absent, image: "b.invalid/b:v{version}", support: [
		{istio: "1.28", openshift: "4.18", operator: "1.0"},
		{istio: "1.28..1.29", openshift: "4.18..4.19", operator: "2.0"}]}`
	fromFile := bare(t, text)
	annotation, err := matrix.Embed(fromFile.Matrix, version.Version{Major: 2}, []version.Version{{Major: 1}})
	must(t, err)
	plain := demo("stable: 1.0.0 2.0.0")
	carrying := func(annotation string) string {
		const modes = `"installModes"`
		i := strings.LastIndex(plain, modes)
		return plain[:i] + fmt.Sprintf(`"annotations": {%q: %q}, `, matrix.EmbeddedAnnotation, annotation) + plain[i:]
	}
	const unsupported = "unsafe unsupported/v4.19/4.18"
	for _, c := range []struct {
		packages                []cluster.Package
		catalog, want, inReason string
	}{
		{nil, plain, "safe", ""},
		{[]cluster.Package{fromFile}, plain, unsupported, "OpenShift 4.19"},
		{nil, carrying(annotation), unsupported, "OpenShift 4.19"},
		{nil, carrying("{"), "unknown", "the matrix in demo.v2.0.0 cannot be read"},
		{[]cluster.Package{fromFile}, carrying("{"), unsupported, ""},
	} {
		opts := cluster.Options{Catalog: shop(t, c.catalog, c.catalog), OpenShift: openShift4(19)}
		report, err := tryCheckAll(
			t,
			c.packages,
			opts,
			onFirstRelease,
			subscribed("other", "stable", "1.0.0", ""),
			istiod("1.28.1"),
		)
		must(t, err)
		s := report.Subscriptions[0]
		expectEntry(t, s, c.want, c.inReason)
		expectEntry(t, report.Subscriptions[1], "safe", "")
		if c.want == unsupported && s.Advice[0] != "on OpenShift 4.18 at the latest, upgrade to 2.0.0" {
			t.Errorf("the advice is %q", s.Advice)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	dir := shop(t, demo("stable: 1.0.0"))
	nameless := strings.Replace(onFirstRelease, "spec: {name: demo", "spec: {name: ''", 1)
	absent := filepath.Join(dir, "absent")
	for want, c := range map[string]struct {
		opts   cluster.Options
		object string
	}{
		"Subscription ops/demo: it names no package": {cluster.Options{Catalog: dir}, nameless},
		"cannot go back to 4.17":                     {cluster.Options{OpenShift: openShift4(17)}, onFirstRelease},
		"no way is known from OpenShift 4.18":        {cluster.Options{OpenShift: openShift4(1900)}, onFirstRelease},
		absent:                                       {cluster.Options{Catalog: absent}, onFirstRelease},
		`"shpo", which is no CatalogSource`: {
			cluster.Options{SourceCatalogs: map[string]string{"shpo": dir}}, onFirstRelease,
		},
		`--with names "kafak"`: {cluster.Options{With: map[string][]string{"kafak": {"4.0"}}}, onFirstRelease},
	} {
		if _, err := tryCheckAll(t, nil, c.opts, c.object); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestEveryFormOfTheReportKeepsTextAsText(t *testing.T) {
	const channel = `<script>x</script>|[a](b)` + "\x1b[2J"
	long := strings.Repeat("long-", 12) + "name"
	report := checkAll(t, cluster.Options{Catalog: shop(t, demo("stable: 1.0.0"), ""), OpenShift: openShift4(19)},
		subscribed("demo", `"`+strings.Replace(channel, "\x1b", `\e`, 1)+`"`, "1.0.0", ""),
		strings.Replace(subscribed("other", "stable", "1.0.0", ""), "ops", long, 1))
	var page strings.Builder
	must(t, report.WriteHTML(&page))
	forms := map[string]string{"text": report.Text(80), "markdown": report.Markdown(), "html": page.String()}
	for form, text := range forms {
		if strings.Contains(text, "\x1b") || form != "text" && strings.Contains(text, "<script>") ||
			form == "markdown" && strings.Contains(text, "|[a](b)") || !strings.Contains(text, long) {
			t.Errorf("the %s form is\n%s", form, text)
		}
	}
	for line := range strings.Lines(report.Text(80)) {
		if len(line) > 81 {
			t.Errorf("this line is too long: %s", line)
		}
	}
}

func TestAClusterExtensionNeedsOnlyOneOfItsChannels(t *testing.T) {
	both := demo("stable: 1.0.0 2.0.0", "fast: 1.0.0 2.0.0 3.0.0")
	object := strings.ReplaceAll(extension("1.0.0", "channels: [fast, stable]"), "lens", "demo")
	for want, catalogs := range map[string][]string{
		"safe":                           {both, demo("stable: 1.0.0 2.0.0 3.0.0")},
		"unsafe stranded/v4.19/4.18":     {both, demo("stable: 3.0.0")},
		"unsafe channel-gone/v4.19/4.19": {both, demo("other: 1.0.0 2.0.0")},
	} {
		opts := cluster.Options{Catalog: shop(t, catalogs...), OpenShift: openShift4(19)}
		expectEntry(t, checkAll(t, opts, object).Subscriptions[0], want, "")
	}
}

func TestALimitInTheCSVsOwnAnnotationCounts(t *testing.T) {
	whole := demo("stable: 1.0.0 2.0.0")
	const own = `annotations: {olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": "4.18"}]'}`
	opts := cluster.Options{Catalog: shop(t, whole, whole), OpenShift: openShift4(19)}
	report := checkAll(t, opts, onFirstRelease, installedCSV("demo.v1.0.0", own, ""))
	expectEntry(t, report.Subscriptions[0], "unsafe max-openshift/v4.19/4.18", "holds the cluster")
}

func TestTheAdviceUpgradesTheOperandBeforeItUninstalls(t *testing.T) {
	const text = `{schema: olmcompat/v1, package: demo, bundles: absent, image: "b.invalid/b:v{version}", support: [
		{istio: "1.28..1.29", openshift: "4.18", operator: "1.0"}, {istio: "1.29", openshift: "%s", operator: "2.0"}]}`
	whole := demo("stable: 1.0.0 2.0.0")
	opts := cluster.Options{Catalog: shop(t, whole, whole), OpenShift: openShift4(19)}
	for openShifts, want := range map[string]string{"4.18..4.19": "upgrade Istio to 1.29", "4.18": "uninstall it"} {
		packages := []cluster.Package{bare(t, fmt.Sprintf(text, openShifts))}
		report, err := tryCheckAll(t, packages, opts, onFirstRelease, istiod("1.28.1"))
		must(t, err)
		advice := report.Subscriptions[0].Advice
		if !strings.HasPrefix(advice[0], "on OpenShift 4.18 at the latest, "+want) {
			t.Errorf("where 2.0 supports %s, the advice is %q", openShifts, advice)
		}
	}
}
