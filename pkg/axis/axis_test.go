package axis_test

import (
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var (
	byMinor = axis.Axis{Name: "kafka", Title: "Kafka", By: axis.Minor}
	byMajor = axis.Axis{Name: "postgres", Title: "PostgreSQL", By: axis.Major}
)

func set(t *testing.T, text string) version.Set {
	t.Helper()
	s, err := version.ParseSet(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestVersionsAreReadAsPeopleAndImagesWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"1.29": "1.29", "V1.29.1": "1.29.1", "v1.29.x": "1.29", "1.29.X": "1.29", "1.29.*": "1.29", "1.29.1-distroless": "1.29.1",
		"1.29-latest": "1.29", "1.29.1+k3s1": "1.29.1", "1.29.0-rc.1-debug": "1.29.0-rc.1", "1.29.1_ubi": "1.29.1", "1.29.0-rc.01": "1.29.0",
		"1": "", "1.x": "", "": "", "latest": "", "1.29..1.30": "", "1.29+": "", "1.2.3.4": "1.2.3", "1.99999999999999999999": "",
	} {
		if v, err := byMinor.Parse(text); v.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", text, v, err, want)
		}
	}
	for text, want := range map[string]string{"16": "16 16", "v16.x": "16 16", "16.4": "16.4 16", "16.4-bookworm": "16.4 16", "16-alpine": "16 16"} {
		if v, err := byMajor.Parse(" " + text + "\n"); fmt.Sprint(v, " ", byMajor.Line(v)) != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, v, err, want)
		}
	}
}

func TestAScaleHasTheLinesAndThePointsInThem(t *testing.T) {
	for _, c := range []struct {
		axis.Axis
		set, want string
	}{
		{byMajor, "12..18", "[[12] [13] [14] [15] [16] [17] [18]]"},
		{byMajor, "15.3..16, 18+", "[[15.3] [16] [18]]"},
		{byMajor, "15..15.4", "[[15.0 15.4]]"},
		{byMinor, "3.8..4.1", "[[3.8] [4.0] [4.1]]"},
		{byMinor, "1.30.3..1.30.9, 1.31+", "[[1.30.3 1.30.9] [1.31]]"},
	} {
		scale := c.Scale(set(t, c.set))
		var got [][]axis.Version
		for _, line := range scale.Lines {
			got = append(got, scale.Points(line))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s by %s: got %v, want %s", c.set, c.By, got, c.want)
		}
	}
}

func TestASetByMajorIsWrittenAsItWasTyped(t *testing.T) {
	for _, text := range []string{"15", "15..17", "15+", "..14", "12, 14..15, 17+", "15.3..17", "15.3..15.6", "15.0", "16.4+", "*", "15.0.1..15.0.3"} {
		if got := byMajor.Describe(set(t, text)); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
