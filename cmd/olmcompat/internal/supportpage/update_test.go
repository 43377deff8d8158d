package supportpage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	begin = BeginMarker + "\n"
	end   = EndMarker + "\n"
	body  = "<!-- Written by 'olmcompat docs'. Edit the matrix instead. -->\n\nnew\n\n"
	shown = "```\n" + begin + end + "```\n"
)

func TestUpdate(t *testing.T) {
	crlf := func(text string) string { return "\xef\xbb\xbf" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct {
		format               Format
		before, want, refuse string
	}{
		"between the markers":     {Markdown, "a\n" + begin + "old\n" + end + "b", "a\n" + begin + body + end + "b", ""},
		"saved on Windows":        {Markdown, crlf("a\n" + begin + end), crlf("a\n" + begin + body + end), ""},
		"markers that are shown":  {Markdown, shown + begin + end, shown + begin + body + end, ""},
		"an empty file":           {Markdown, "", begin + body + end, ""},
		"no markers":              {Markdown, "a\n" + shown, "", "has no markers"},
		"no end":                  {Markdown, "a\n" + begin + "b\n", "", ":2: error: this begin marker has no end"},
		"the wrong way round":     {Markdown, end + begin, "", ":1: error: this end marker"},
		"twice":                   {Markdown, begin + end + begin + end, "", ":3: error: this begin marker"},
		"an earlier run's output": {JSON, `{"schema": "` + Schema + `"}`, "new\n", ""},
		"someone's own page":      {HTML, "<p>mine", "", "was not written by"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "page")
			if err := os.WriteFile(path, []byte(c.before), 0o600); err != nil {
				t.Fatal(err)
			}
			change, err := Update(path, c.format, []byte("new\n"))
			if c.refuse != "" {
				if err == nil || !strings.Contains(err.Error(), c.refuse) {
					t.Fatalf("got %v, want %q", err, c.refuse)
				}
				return
			}
			if err != nil || change.Drift() == "" {
				t.Fatalf("no drift: %v", err)
			}
			if err := change.Write(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got, err := os.ReadFile(path); err != nil || string(got) != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func FuzzSplice(f *testing.F) {
	f.Add("a\n" + begin + "old\n" + end + "b")
	f.Add(shown + "~~~\n~~~~\n" + begin + EndMarker)
	f.Fuzz(func(t *testing.T, page string) {
		once, err := splice(page, "new\n", "page.md")
		if err != nil {
			return
		}
		head, tail, _ := strings.Cut(once, body)
		if twice, err := splice(once, "new\n", "page.md"); err != nil || twice != once {
			t.Errorf("a second run gives %q, %v", twice, err)
		}
		if !strings.Contains(page, body) && (!strings.HasPrefix(page, head) || !strings.HasSuffix(page, tail)) {
			t.Errorf("text outside the markers changed: %q", once)
		}
	})
}
