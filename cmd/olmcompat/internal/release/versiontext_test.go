package release

import "testing"

func TestReplaceVersion(t *testing.T) {
	for text, want := range map[string]string{
		"1.2.0":                "1.3.0",
		"demo.v1.2.0.csv.yaml": "demo.v1.3.0.csv.yaml",
		"1.2.0-ubi, 1.2.0":     "1.3.0-ubi, 1.3.0",
		"11.2.0":               "11.2.0",
		"1.2.01":               "1.2.01",
		"1.2.0.1":              "1.2.0.1",
		"4.1.2.0":              "4.1.2.0",
		"":                     "",
	} {
		if got, found := replaceVersion(text, "1.2.0", "1.3.0"); got != want || found != (text != want) {
			t.Errorf("%q gives %q, %t; want %q", text, got, found, want)
		}
	}
}

func TestReplaceInTag(t *testing.T) {
	for image, want := range map[string]string{
		"example.com/ui:v1.2":            "example.com/ui:v1.3",
		"example.com:5000/ui-1.2:1.2":    "example.com:5000/ui-1.2:1.3",
		"docker://example.com/ui:1.2":    "docker://example.com/ui:1.3",
		"example.com:5000/ui-1.2":        "example.com:5000/ui-1.2",
		"example.com/ui:latest":          "example.com/ui:latest",
		"example.com/ui:v1.2@sha256:abc": "example.com/ui:v1.2@sha256:abc",
	} {
		if got, found := replaceInTag(image, "1.2", "1.3"); got != want || found != (image != want) {
			t.Errorf("%q gives %q, %t; want %q", image, got, found, want)
		}
	}
}
