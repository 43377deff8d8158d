package fbc_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// shuffled has every schema, out of order, with text that needs care.
const shuffled = `{"schema": "note", "text": "of no package"}
{"schema": "olm.deprecations", "package": "b", "entries": [{"reference": {"schema": "olm.package"}, "message": "Use <a> & go.\nNow.\n"}]}
{"package": "b", "schema": "z.custom", "size": 1.5}
{"schema": "olm.bundle", "package": "b", "name": "b.v1.9.0", "image": "i", "properties": [{"type": "t", "value": {"a10": "1.30", "a9": [[], {}, null]}}]}
{"schema": "olm.bundle", "package": "b", "name": "b.v1.10.0", "image": "", "relatedImages": [{"image": "r"}]}
{"schema": "olm.channel", "package": "b", "name": "stable", "entries": [{"name": "b.v1.10.0", "skips": ["x"], "skipRange": ">=1.0.0 <1.10.0"}]}
{"schema": "olm.channel", "package": "b", "name": "1.30"}
{"schema": "olm.package", "name": "b", "icon": {"base64data": "AAEC", "mediatype": "image/png"}, "description": "Fine 😀"}
{"schema": "olm.package", "name": "a", "defaultChannel": "yes"}
`

func loadToWrite(t *testing.T, path string) *fbc.Catalog {
	t.Helper()
	c, err := fbc.Load(path, path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func writtenAs(t *testing.T, c *fbc.Catalog, format fbc.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := fbc.Write(&out, c, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func shuffledDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "catalog.json"), []byte(shuffled), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func assertWritesAsOPM(t *testing.T, dir string, format fbc.Format) {
	t.Helper()
	want, err := exec.CommandContext(t.Context(), testenv.OPM(t), "render", dir, "-o", string(format)).Output()
	if err != nil {
		t.Fatal(err)
	}
	got := writtenAs(t, loadToWrite(t, dir), format)
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if !bytes.Equal(got, want) {
		t.Errorf(
			"%s differs at byte %d\n got: %.200s\nwant: %.200s",
			format,
			same,
			got[max(0, same-60):],
			want[max(0, same-60):],
		)
	}
}

func TestWriteEqualsOPM(t *testing.T) {
	assertWritesAsOPM(t, shuffledDir(t), fbc.YAML)
	assertWritesAsOPM(t, shuffledDir(t), fbc.JSON)
}

func TestWriteOfARealCatalogAsJSONEqualsOPM(t *testing.T) {
	assertWritesAsOPM(t, testenv.Corpus(t, "catalogs", "v4.20"), fbc.JSON)
}

func TestWriteGivesRealFilesBack(t *testing.T) {
	files, err := filepath.Glob(testenv.Corpus(t, "catalogs", "v4.20", "*", "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatal("no catalog files", err)
	}
	for _, path := range files {
		if want, _ := os.ReadFile(path); !bytes.Equal(writtenAs(t, loadToWrite(t, path), fbc.YAML), want) {
			t.Errorf("%s does not come back as it was", path)
		}
	}
}

func TestWriteSortsItsOutputAndNotItsArgument(t *testing.T) {
	dir := shuffledDir(t)
	c := loadToWrite(t, dir)
	var got []string
	for line := range strings.Lines(string(writtenAs(t, c, fbc.YAML))) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\n"), ": ")
		if key == "name" || key == "schema" && !strings.HasPrefix(value, "olm.") {
			got = append(got, value)
		}
	}
	want := []string{"a", "b", `"1.30"`, "stable", "b.v1.10.0", "b.v1.9.0", "z.custom", "note"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !reflect.DeepEqual(c, loadToWrite(t, dir)) {
		t.Error("Write changed the catalog")
	}
}

func TestWriteKeepsTextThatOPMCannotWrite(t *testing.T) {
	c := &fbc.Catalog{Others: []fbc.Other{{JSON: []byte(`{"a":"\ud83d\ude00\/` + "\x7f" + `"}`)}}}
	if got, want := string(writtenAs(t, c, fbc.YAML)), "---\na: \"\\U0001F600/\\x7F\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriteReportsFailure(t *testing.T) {
	c := loadToWrite(t, shuffledDir(t))
	reader, closed := io.Pipe()
	_ = reader.Close()
	if err := fbc.Write(closed, c, fbc.YAML); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gave %v", err)
	}
	if err := fbc.Write(io.Discard, c, "xml"); err == nil {
		t.Error("an unknown format was written")
	}
	c.Bundles[0].Properties[0].Value = []byte("{")
	if err := fbc.Write(io.Discard, c, fbc.YAML); err == nil || !strings.Contains(err.Error(), "b.v1.9.0") {
		t.Errorf("a broken property gave %v", err)
	}
}
