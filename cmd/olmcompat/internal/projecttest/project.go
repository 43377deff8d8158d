// Package projecttest makes temporary projects for the tests of commands that edit them.
package projecttest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// MatrixFile is the path of the matrix within a project.
const MatrixFile = "compat/m.yaml"

// Project is a folder with a matrix and bundles/<version>.
type Project struct {
	T   *testing.T
	Dir string
}

// New makes a project of a package with copies of the given bundle folders. rows is the text of its
// matrix after the required keys.
func New(t *testing.T, pkg, rows string, bundles ...string) Project {
	t.Helper()
	p := Project{T: t, Dir: t.TempDir()}
	for _, dir := range bundles {
		p.Must(os.CopyFS(p.Path("bundles/"+filepath.Base(dir)), os.DirFS(dir)))
	}
	header := "schema: olmcompat/v1\n" +
		"package: " + pkg + "\n" +
		"bundles: ../bundles\n" +
		"image: registry.example.com/bundle:v{version}\n"
	p.Write(MatrixFile, header+rows)
	return p
}

// Small makes a project of package "demo" with a small bundle for each version.
func Small(t *testing.T, rows string, versions ...string) Project {
	t.Helper()
	p := New(t, "demo", rows)
	model := Project{T: t, Dir: testenv.Repo("testdata", "streams", "bundle")}
	for name, text := range model.Files() {
		for _, v := range versions {
			p.Write("bundles/"+v+"/"+name, strings.ReplaceAll(text, "1.0.0", v))
		}
	}
	return p
}

// Must ends the test on an error.
func (p Project) Must(err error) {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
}

// Path returns the full path of a file of the project.
func (p Project) Path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// Read returns a file's text.
func (p Project) Read(name string) string {
	p.T.Helper()
	data, err := os.ReadFile(p.Path(name))
	p.Must(err)
	return string(data)
}

// Write makes or replaces a file.
func (p Project) Write(name, text string) {
	p.T.Helper()
	p.Must(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.Must(os.WriteFile(p.Path(name), []byte(text), 0o644))
}

// Replace replaces every occurrence of old in a file. It fails the test if there is none.
func (p Project) Replace(name, old, with string) {
	p.T.Helper()
	text := p.Read(name)
	if !strings.Contains(text, old) {
		p.T.Fatalf("%s has no %q", name, old)
	}
	p.Write(name, strings.ReplaceAll(text, old, with))
}

// Files returns the text of every file by its name.
func (p Project) Files() map[string]string {
	p.T.Helper()
	files := map[string]string{}
	p.Must(fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = p.Read(name)
		}
		return err
	}))
	return files
}

// Load reads the matrix and its bundles.
func (p Project) Load() *catalog.Project {
	p.T.Helper()
	m, err := matrix.Load(p.Path(MatrixFile))
	p.Must(err)
	project, err := catalog.Load(p.T.Context(), m, catalog.LoadOptions{})
	p.Must(err)
	return project
}

// Changed returns the lines that differ, marked - or + and without their indentation.
func Changed(before, after string) string {
	unified := string(diff.Diff("before", []byte(before+"\n"), "after", []byte(after+"\n")))
	_, hunks, _ := strings.Cut(unified, "\n@@")
	var text strings.Builder
	for line := range strings.Lines(hunks) {
		if mark := line[:1]; mark == "-" || mark == "+" {
			text.WriteString(mark + strings.TrimSpace(line[1:]) + "\n")
		}
	}
	return text.String()
}
