package streamsync

import "testing"

func TestImageRowOf(t *testing.T) {
	for _, c := range []struct{ image, repository, tag string }{
		{"example.com/ui:v1.2", "example.com/ui", "v1.2"},
		{"example.com:5000/ui", "example.com:5000/ui", "latest"},
		{"example.com/ui@sha256:abc", "example.com/ui@sha256", "abc"},
		{"example.com/ui:v1.2@sha256:abc", "example.com/ui:v1.2@sha256", "abc"},
	} {
		got, err := imageRowOf("v1.2", c.image)
		if err != nil || got.repository != c.repository || got.tag != c.tag {
			t.Errorf("%s gives %+v and %v, want %s and %s", c.image, got, err, c.repository, c.tag)
		}
	}
	for _, image := range []string{"${UI_IMAGE}", "example.com/ui:", "example.com/ui@abc", "example.com/ui@sha256:"} {
		if got, err := imageRowOf("v1.2", image); err == nil {
			t.Errorf("%s gives %+v, want an error", image, got)
		}
	}
}
