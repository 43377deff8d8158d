package lint

import (
	"strings"
	"testing"

	"go.podman.io/image/v5/docker/reference"
)

// A valid name must not vouch for an invalid one that resembles it.
func TestImagesAreValidatedAsIfAlone(t *testing.T) {
	sum := strings.Repeat("0f", 32)
	var names []string
	for _, repository := range []string{"a", "example.com/a", "example.com:5000/a", "example.com:5000", "example.com/A", "a:b", "a@sha256", "docker://a", sum, ""} {
		for _, tag := range []string{"", ":v1.2-rc", ":1", ":V_1", ":", ":.1", ":-1", ":1+2", ":" + sum, ":" + sum + sum, ":" + sum + sum + "0"} {
			for _, digest := range []string{"", "@sha256:" + sum, "@sha256:" + sum[1:], "@sha256:" + strings.ToUpper(sum), "@sha256:g" + sum[1:], "@sha512:" + sum, "@"} {
				names = append(names, repository+tag+digest)
			}
		}
	}
	validator := newValueValidator()
	for _, name := range append(names, names...) {
		_, want := reference.ParseNormalizedNamed(name)
		if got := validator.image(name); name != "" && (got == nil) != (want == nil) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
