// Package drafttest makes projects for the tests of commands that edit them.
package projecttest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// MatrixFile is where a project's matrix is.
const MatrixFile = "compat/m.yaml"

// Project is a folder with a matrix and bundles/<version>.
type Project struct {
	T   *testing.T
	Dir string
}

// New makes a project of copies of bundles. rows is its matrix after the required keys.
func New(t *testing.T, pkg, rows string, bundles ...string) Project {
	t.Helper()
	p := Project{t, t.TempDir()}
	for _, dir := range bundles {
		p.Must(os.CopyFS(p.Path("bundles/"+filepath.Base(dir)), os.DirFS(dir)))
	}
	p.Write(
		MatrixFile,
		"schema: olmcompat/v1\npackage: "+pkg+"\nbundles: ../bundles\nimage: registry.example.com/bundle:v{version}\n"+rows,
	)
	return p
}

// Small makes a project of package "demo" with a small bundle for each version.
func Small(t *testing.T, rows string, versions ...string) Project {
	t.Helper()
	p := New(t, "demo", rows)
	for name, text := range (Project{t, testenv.Repo("testdata", "streams", "bundle")}).Files() {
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

// Path returns where a file of the project is.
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

// Replace edits a file, which must have the old text.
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
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	var text strings.Builder
	for _, op := range difflib.NewMatcherWithJunk(a, b, false, nil).GetOpCodes() {
		if op.Tag == 'e' {
			continue
		}
		for _, line := range a[op.I1:op.I2] {
			text.WriteString("-" + strings.TrimSpace(line) + "\n")
		}
		for _, line := range b[op.J1:op.J2] {
			text.WriteString("+" + strings.TrimSpace(line) + "\n")
		}
	}
	return text.String()
}
