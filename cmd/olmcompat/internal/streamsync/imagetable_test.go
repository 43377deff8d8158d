package streamsync

import "testing"

func TestImageRowOf(t *testing.T) {
	for _, c := range []struct{ image, repository, tag string }{
		{"example.com/ui:v1.2", "example.com/ui", "v1.2"},
		{"example.com:5000/ui", "example.com:5000/ui", "latest"},
		{"example.com/ui@sha256:abc", "example.com/ui@sha256", "abc"},
		{"example.com/ui:v1.2@sha256:abc", "example.com/ui:v1.2@sha256", "abc"},
	} {
		if got := imageRowOf("v1.2", c.image); got.repository != c.repository || got.tag != c.tag {
			t.Errorf("%s gives %+v, want %s and %s", c.image, got, c.repository, c.tag)
		}
	}
}
