package selector_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

func TestTheManualShowsTheCompiledExample(t *testing.T) {
	example, err := os.ReadFile(filepath.Join(originalDir(t), "example_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(testenv.Repo("docs", "guides", "streams.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```go\r?\n(.+?)```").FindSubmatch(page)
	if block == nil || !strings.Contains(string(example), string(block[1])) {
		t.Error("the Go in docs/guides/streams.md is not in pkg/selector/example_test.go")
	}
}
