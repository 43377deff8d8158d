package selector_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/selector"
)

// named has streams beside "default", as Kiali does.
func named(unset selector.Policy) *selector.Table {
	return &selector.Table{
		Schema: selector.Schema, Operator: "2.17.0", Default: "default", NewestIstio: "1.30", Unset: unset,
		Streams: []selector.Stream{
			{Name: "default", Istio: "1.25..1.27, 1.30"},
			{Name: "v2.41", Istio: "1.24..1.25"},
			{Name: "v2.4", Istio: "1.22..1.24", Images: map[string]string{"web-ui": "registry.example.com/ui:v2.4"}},
			{Name: "v1.73", Retired: true, Note: "Ended in May."},
		},
	}
}

func openEnded() *selector.Table {
	table := named("")
	table.Streams[0].Istio += "+"
	return table
}

// patches has a value for each Istio patch, as Sail does.
func patches(unset selector.Policy) *selector.Table {
	return &selector.Table{
		Schema: selector.Schema, Operator: "1.25.0", Default: "v1.24-latest", NewestIstio: "1.25", Unset: unset,
		Streams: []selector.Stream{
			{Name: "v1.25.0-beta.1", Istio: "1.25.0-beta.1", Maturity: "alpha"},
			{Name: "v1.24-latest", Ref: "v1.24.2", NotFor: []string{"Revision"}},
			{Name: "v1.24.2", Istio: "1.24.2"},
			{Name: "v1.24.1", Istio: "1.24.1"},
			{Name: "v1.23.4", Istio: "1.23.4", NotFor: []string{"Tunnel"}},
			{Name: "v1.22.8", Retired: true},
		},
	}
}

func outcome(s selector.Selection, err error) string {
	var unknown *selector.UnknownError
	var retired *selector.RetiredError
	var incompatible *selector.IncompatibleError
	switch {
	case errors.As(err, &unknown):
		return fmt.Sprintf("unknown near=%s %v", unknown.Near, unknown.Alternatives)
	case errors.As(err, &retired):
		return fmt.Sprint("retired ", retired.Alternatives)
	case errors.As(err, &incompatible):
		return fmt.Sprint("incompatible ", incompatible.Alternatives)
	case err != nil:
		return err.Error()
	case s.Untested:
		return s.Stream + " untested"
	}
	return strings.Join(strings.Fields(s.Stream+" "+s.Alias+" "+s.Maturity), " ")
}

func TestResolve(t *testing.T) {
	type request = selector.Request
	follow, keep := named(selector.Follow), named(selector.Keep)
	for name, c := range map[string]struct {
		table   *selector.Table
		request request
		want    string
	}{
		"unset":                       {follow, request{}, "default"},
		"pinned":                      {follow, request{Version: "v2.4", Istio: "1.22"}, "v2.4"},
		"typo":                        {follow, request{Version: "v2.40"}, "unknown near=v2.4 [v2.4 default v2.41]"},
		"no v":                        {follow, request{Version: "2.41"}, "unknown near=v2.41 [v2.41 default v2.4]"},
		"patch of a stream":           {follow, request{Version: "v2.4.7"}, "unknown near=v2.4 [v2.4 default v2.41]"},
		"swapped letters":             {follow, request{Version: "edfault", Istio: "1.27"}, "unknown near=default [default]"},
		"nothing close":               {follow, request{Version: "v9.9"}, "unknown near= [default v2.41 v2.4]"},
		"retired":                     {follow, request{Version: "v1.73", Istio: "1.24"}, "retired [v2.41 v2.4]"},
		"moving off a retired stream": {keep, request{Version: "v2.4", Running: "v1.73"}, "v2.4"},
		"moving off a forgotten one":  {keep, request{Version: "default", Running: "v0.1"}, "default"},
		"incompatible":                {follow, request{Istio: "1.22.8"}, "incompatible [v2.4]"},
		"1.3 is not 1.30":             {follow, request{Istio: "1.3"}, "incompatible []"},
		"a hole":                      {follow, request{Istio: "1.28"}, "incompatible []"},
		"newer than the table":        {follow, request{Istio: "1.31.0"}, "incompatible []"},
		"newer, in an open range":     {openEnded(), request{Istio: "1.31.0"}, "default untested"},
		"newer, and pinned":           {openEnded(), request{Version: "v2.4", Istio: "1.31"}, "incompatible [default]"},
		"newest patch is tested":      {follow, request{Istio: "1.30.99"}, "default"},
		"distroless":                  {follow, request{Istio: "1.27.3-distroless"}, "default"},
		"vendor build":                {follow, request{Istio: "v1.25.0-solo.fips+b1"}, "default"},
		"development build":           {follow, request{Istio: "1.26-alpha.0a1b2c"}, "default"},
		"not a version":               {follow, request{Istio: "latest"}, `"latest" is not a version such as 1.24 or 1.24.3`},
		"follow leaves what runs":     {follow, request{Running: "v2.4"}, "default"},
		"keep stays":                  {keep, request{Running: "v2.4"}, "v2.4"},
		"keep never moves unasked":    {keep, request{Running: "v1.73"}, "retired [default v2.41 v2.4]"},
		"keep finds the fork":         {keep, request{Running: "default", InstalledBy: "2.4.3"}, "v2.4"},
		"keep has no fork":            {keep, request{Running: "default", InstalledBy: "2.16.0"}, "default"},
		"alias":                       {patches(""), request{Version: "v1.24-latest"}, "v1.24.2 v1.24-latest"},
		"default is an alias":         {patches(""), request{Kind: "Revision"}, "v1.24.2"},
		"kind takes no alias":         {patches(""), request{Version: "v1.24-latest", Kind: "Revision", Istio: "1.24"}, "unknown near=v1.24.2 [v1.24.2 v1.24.1]"},
		"kind starts later":           {patches(""), request{Version: "v1.23.4", Kind: "Tunnel", Istio: "1.24.1"}, "unknown near= [v1.24.1]"},
		"maturity":                    {patches(""), request{Version: "v1.25.0-beta.1"}, "v1.25.0-beta.1 alpha"},
		"keep a patch":                {patches(selector.Keep), request{Running: "v1.24.1"}, "v1.24.1"},
	} {
		if got := outcome(c.table.Resolve(c.request)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRecommend(t *testing.T) {
	for _, c := range []struct {
		table       *selector.Table
		istio, want string
	}{
		{named(""), "1.25", "default"},
		{named(""), "1.24", "v2.41"},
		{named(""), "1.20", "incompatible []"},
		{named(""), "2.0", "incompatible []"},
		{openEnded(), "2.0", "default untested"},
		{patches(""), "1.23", "v1.23.4"},
		{patches(""), "1.25", "v1.25.0-beta.1 alpha"},
	} {
		if got := outcome(c.table.Recommend(selector.Request{Istio: c.istio})); got != c.want {
			t.Errorf("Istio %s: got %s, want %s", c.istio, got, c.want)
		}
	}
}

func TestVariablesOverrideImagesAndLeaveTheTable(t *testing.T) {
	table := named("")
	env := map[string]string{"RELATED_IMAGE_web_ui_v2_4": "mirror/old", "RELATED_IMAGE_web_ui_default": "mirror/new"}
	for version, want := range map[string]string{"v2.4": "mirror/old", "": "mirror/new", "v2.41": ""} {
		got, err := table.Resolve(
			selector.Request{Version: version, Getenv: func(name string) string { return env[name] }},
		)
		if err != nil || got.Images["web-ui"] != want {
			t.Errorf("%q: got %v, %v; want %q", version, got, err, want)
		}
	}
	if image := table.Streams[2].Images["web-ui"]; image != "registry.example.com/ui:v2.4" {
		t.Errorf("the table now has %s", image)
	}
	table.Variables = "IMG_{STREAM}_{COMPONENT}"
	if got := table.Variable("web-ui", "v2.4"); got != "IMG_V2_4_WEB_UI" {
		t.Errorf("got %s", got)
	}
}

func TestParseRefusesABrokenTable(t *testing.T) {
	sound, err := json.Marshal(patches(selector.Keep))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := selector.Parse(sound); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"streams/v1", "streams/v3", "this selector reads"},
		{`"keep"`, `"stay"`, "unset"},
		{`"ref":"v1.24.2"`, `"ref":"v1.22.8"`, "alias v1.24-latest"},
		{`"default":"v1.24-latest"`, `"default":"v3"`, "the default"},
		{`"name":"v1.24.1"`, `"name":"v1.24.2"`, "repeated"},
		{`"istio":"1.24.1"`, `"istio":"1.24.1..soon"`, "stream v1.24.1"},
		{`{"schema"`, `["schema"`, "cannot read"},
	} {
		_, err := selector.Parse([]byte(strings.Replace(string(sound), c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestAnotherOperand(t *testing.T) {
	table := selector.Table{
		Schema: selector.SchemaV2, Operator: "2.0.0", Default: "default",
		Operand: &selector.Operand{Name: "pg", Title: "PostgreSQL", By: "major", Newest: "17"},
		Streams: []selector.Stream{{Name: "default", Works: "16.4+"}, {Name: "v1", Works: "15..16"}},
	}
	for running, want := range map[string]string{
		"17": "default", "16.4-alpine": "default", "16": "v1", "15.2": "v1", "18": "default untested",
		"14": `version "default" does not work with PostgreSQL 14 (it needs 16.4+); no version in this operator release fits, so change PostgreSQL or the operator`,
	} {
		chosen, err := table.Recommend(selector.Request{With: map[string]string{"pg": running}})
		got := chosen.Stream + map[bool]string{true: " untested"}[chosen.Untested] + map[bool]string{true: " partial"}[chosen.Partial]
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", running, got, want)
		}
	}
	chosen, err := table.Resolve(selector.Request{With: map[string]string{"pg": "16"}})
	if err != nil || !chosen.Partial {
		t.Errorf("a stream for a part of 16 gives %+v, %v", chosen, err)
	}
	for _, misnamed := range []selector.Request{{Istio: "14.0"}, {With: map[string]string{"postgres": "14"}}} {
		if _, err := table.Resolve(misnamed); err == nil || !strings.Contains(err.Error(), `With["pg"]`) {
			t.Errorf("%+v went unchecked: %v", misnamed, err)
		}
	}
}
