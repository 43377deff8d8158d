package registry

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const hidden = "[hidden]"

// secrets remembers every credential that was sent, since a registry or proxy
// may quote a request in its answer.
type secrets struct {
	mutex sync.Mutex
	known map[string]bool
}

func (s *secrets) add(values ...string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	for _, value := range values {
		if value != "" {
			s.known[value], s.known[url.QueryEscape(value)] = true, true
		}
	}
}

func (s *secrets) addHeader(authorization string) {
	_, value, _ := strings.Cut(authorization, " ")
	s.add(value)
}

// hide makes a registry's words fit to print: one short line, without
// credentials, tokens or the signature of a storage URL.
func (s *secrets) hide(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, secret := range slices.SortedFunc(maps.Keys(s.known), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	text = regexp.MustCompile(`(https?://[^\s"?]+)\?[^\s"]*[^\s":]`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(`(?i)(token"\s*:\s*")[^"]+`).ReplaceAllString(text, "${1}"+hidden)
	text = strings.Join(
		strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }),
		" ",
	)
	const longest = 600
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}
