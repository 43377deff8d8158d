package registry

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// Scheme is a prefix that marks text as an image reference, even if it looks like a path.
const Scheme = "docker://"

// Parse reads an image reference. Without a host it is on Docker Hub, and
// without a tag or digest it is "latest".
func Parse(text string) (name.Reference, error) {
	text = strings.TrimPrefix(text, Scheme)
	if HasLogin(text) {
		return nil, errors.New("an image reference cannot hold a login; use docker login or podman login")
	}
	if strings.Contains(text, "://") {
		return nil, fmt.Errorf("%q is a URL; write an image as registry.example.com/name:tag", text)
	}
	ref, err := name.ParseReference(text)
	if err != nil {
		return nil, fmt.Errorf(
			"%q is not an image reference such as registry.example.com/name:tag, with its name in lower case",
			text,
		)
	}
	return ref, nil
}

// HasLogin reports whether text has the form user:password@host/name, and so must not be shown.
func HasLogin(text string) bool {
	at := strings.LastIndexByte(text, '@')
	if at > 0 && strings.HasPrefix(text[at:], "@sha") && !strings.Contains(text[at:], "/") {
		// That @ starts a digest, so look for an earlier one.
		at = strings.LastIndexByte(text[:at], '@')
	}
	if at < 0 {
		return false
	}
	login := text[:at]
	if _, rest, found := strings.Cut(login, "://"); found {
		login = rest
	}
	user, _, hasPassword := strings.Cut(login, ":")
	isPath := len(user) <= 1 || strings.ContainsAny(user, `/\`) // a single letter is a Windows drive
	return hasPassword && !isPath && strings.Contains(text[at:], "/")
}

// HasHost reports whether text starts with a registry's host and a slash.
func HasHost(text string) bool {
	host, _, found := strings.Cut(text, "/")
	if !found {
		return false
	}
	bare, port, err := net.SplitHostPort(host)
	if err == nil {
		return isNumber(port) && (isDomain(bare) || net.ParseIP(bare) != nil)
	}
	if host == "localhost" || net.ParseIP(host) != nil {
		return true
	}
	// The last label of a domain is never a number, which rules out a folder such as v4.20.
	dot := strings.LastIndexByte(host, '.')
	return dot > 0 && isDomain(host) && !isNumber(host[dot+1:])
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// RequireHost returns an error unless text names its registry, so that Docker Hub is never used by mistake.
func RequireHost(text string) error {
	if !HasHost(text) {
		return fmt.Errorf("%s names no registry; start it with the host, which for Docker Hub is docker.io", text)
	}
	return nil
}

func isDomain(host string) bool {
	for label := range strings.SplitSeq(strings.ToLower(host), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return false
		}
	}
	return true
}

// Parts holds an image reference's parts as they were written. A part that is absent is empty.
type Parts struct{ Repository, Tag, Digest string }

// Split takes an image reference apart, and drops any [Scheme]. It does not validate the text. [Parse]
// would refuse a pattern such as name:v{version}, and would rewrite docker.io, which mirrors match as text.
func Split(text string) Parts {
	var p Parts
	p.Repository, p.Digest, _ = strings.Cut(strings.TrimPrefix(text, Scheme), "@")
	if colon := strings.LastIndexByte(p.Repository, ':'); colon > strings.LastIndexByte(p.Repository, '/') {
		p.Repository, p.Tag = p.Repository[:colon], p.Repository[colon+1:]
	}
	return p
}

// String puts the parts together again.
func (p Parts) String() string {
	text := p.Repository
	if p.Tag != "" {
		text += ":" + p.Tag
	}
	if p.Digest != "" {
		text += "@" + p.Digest
	}
	return text
}

// HasTagOrDigest reports whether text ends in a tag or a digest.
func HasTagOrDigest(text string) bool {
	return strings.Contains(text[strings.LastIndexByte(text, '/')+1:], ":")
}

// Repository returns a reference as it was written, without its tag and digest.
func Repository(text string) string { return Split(text).Repository }

// exampleDomains are reserved by RFC 2606, so no registry can be on them.
var exampleDomains = []string{".example.com", ".example.org", ".example.net", ".example", ".invalid"}

// HasExampleHost reports whether a reference is on a domain that is reserved for examples.
func HasExampleHost(reference string) bool {
	host, _, _ := strings.Cut(reference, "/")
	return slices.ContainsFunc(exampleDomains, func(domain string) bool { return strings.HasSuffix("."+host, domain) })
}
