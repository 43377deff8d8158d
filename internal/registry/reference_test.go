package registry

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	tests := []struct {
		text string
		want Parts
	}{
		{"", Parts{}},
		{"app", Parts{Repository: "app"}},
		{"app:v1", Parts{Repository: "app", Tag: "v1"}},
		{"quay.io/team/app", Parts{Repository: "quay.io/team/app"}},
		{"quay.io/team/app:v1", Parts{Repository: "quay.io/team/app", Tag: "v1"}},
		{"quay.io/app@sha256:abc", Parts{Repository: "quay.io/app", Digest: "sha256:abc"}},
		{"quay.io/app:v1@sha256:abc", Parts{Repository: "quay.io/app", Tag: "v1", Digest: "sha256:abc"}},
		// A port is not a tag.
		{"localhost:5000/app", Parts{Repository: "localhost:5000/app"}},
		{"localhost:5000/app:v1", Parts{Repository: "localhost:5000/app", Tag: "v1"}},
		{"localhost:5000/app@sha256:abc", Parts{Repository: "localhost:5000/app", Digest: "sha256:abc"}},
		{"[::1]:5000/app:v1", Parts{Repository: "[::1]:5000/app", Tag: "v1"}},
		// The text is neither normalized nor validated.
		{"docker.io/app:v1", Parts{Repository: "docker.io/app", Tag: "v1"}},
		{"quay.io/{package}:v{version}", Parts{Repository: "quay.io/{package}", Tag: "v{version}"}},
		{"docker://quay.io/app:v1", Parts{Repository: "quay.io/app", Tag: "v1"}},
		{"docker://app", Parts{Repository: "app"}},
	}
	for _, test := range tests {
		got := Split(test.text)
		if got != test.want {
			t.Errorf("Split(%q) = %#v, want %#v", test.text, got, test.want)
		}
		if want := strings.TrimPrefix(test.text, Scheme); got.String() != want {
			t.Errorf("Split(%q).String() = %q, want %q", test.text, got, want)
		}
	}
}

func TestWhatAReferenceHas(t *testing.T) {
	tests := []struct {
		text                 string
		host, version, login bool
	}{
		{text: "app"},
		{text: "team/app:v1", version: true},
		{text: "v4.20/catalog.yaml"},
		{text: "../catalog"},
		{text: `C:\bundles@old/app`},
		{text: "quay.io/app", host: true},
		{text: "localhost/app", host: true},
		{text: "registry:5000/app", host: true},
		{text: "registry:port/app"},
		{text: "127.0.0.1/app:v1", host: true, version: true},
		{text: "quay.io/app:v1@sha256:abc", host: true, version: true},
		{text: "user:secret@quay.io/app", login: true},
		{text: "user:secret@quay.io/app@sha256:abc", version: true, login: true},
	}
	for _, test := range tests {
		if got := HasHost(test.text); got != test.host {
			t.Errorf("HasHost(%q) = %v", test.text, got)
		}
		if got := HasTagOrDigest(test.text); got != test.version {
			t.Errorf("HasVersion(%q) = %v", test.text, got)
		}
		if got := HasLogin(test.text); got != test.login {
			t.Errorf("HasLogin(%q) = %v", test.text, got)
		}
	}
}
