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

// redacted replaces a credential in a message.
const redacted = "[hidden]"

var (
	// urlQuery matches a URL with a query, which for a storage URL holds a signature.
	urlQuery = regexp.MustCompile(`(https?://[^\s"?]+)\?[^\s"]*[^\s":]`)
	// jsonToken matches the value of a JSON field whose name ends in "token".
	jsonToken = regexp.MustCompile(`(?i)(token"\s*:\s*")[^"]+`)
)

// redactor remembers every credential that was sent, and removes them from
// messages. A registry or a proxy may quote a request in its response.
type redactor struct {
	mutex sync.Mutex
	known map[string]bool
}

func (r *redactor) add(values ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.known == nil {
		r.known = map[string]bool{}
	}
	for _, value := range values {
		if value != "" {
			r.known[value] = true
			r.known[url.QueryEscape(value)] = true
		}
	}
}

// addHeader remembers the credential in an Authorization header.
func (r *redactor) addHeader(authorization string) {
	_, value, _ := strings.Cut(authorization, " ")
	r.add(value)
}

// redact makes a registry's response safe to print. The result is one short
// line, without credentials, tokens or the signature of a storage URL.
func (r *redactor) redact(text string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// One secret may contain another, so the longest go first.
	for _, secret := range slices.SortedFunc(maps.Keys(r.known), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	text = urlQuery.ReplaceAllString(text, "$1")
	text = jsonToken.ReplaceAllString(text, "${1}"+redacted)
	words := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
	text = strings.Join(words, " ")
	const maxLength = 600
	if len(text) > maxLength {
		return strings.ToValidUTF8(text[:maxLength], "") + "..."
	}
	return text
}
