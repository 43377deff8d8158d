package publishtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Init writes the matrix that "olmcompat init" makes, and returns its path.
func Init(t testing.TB, opts scaffold.Options) string {
	t.Helper()
	opts.File = filepath.Join(t.TempDir(), "matrix.yaml")
	result, err := scaffold.New(t.Context(), opts)
	Must(t, err)
	Write(t, opts.File, string(result.Text))
	return opts.File
}

// Open loads a matrix's project as the commands do, after adding more folders to its bundles.
func Open(t testing.TB, path string, more ...string) []*catalog.Project {
	t.Helper()
	m, err := matrix.Load(path)
	Must(t, err)
	for _, dir := range more {
		m.Bundles = append(m.Bundles, matrix.Source{Ref: dir})
	}
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{Thorough: true})
	Must(t, err)
	return []*catalog.Project{project}
}

// Copy copies a folder.
func Copy(t testing.TB, from string, to ...string) {
	t.Helper()
	Must(t, os.CopyFS(filepath.Join(to...), os.DirFS(from)))
}

// Diff returns the lines that were removed, each after a "-", and those that were added, each after a "+".
func Diff(before, after string) string {
	var diff strings.Builder
	a, b := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	for _, op := range lcs.DiffLines(a, b) {
		for _, line := range a[op.Start:op.End] {
			diff.WriteString("-" + line)
		}
		for _, line := range b[op.ReplStart:op.ReplEnd] {
			diff.WriteString("+" + line)
		}
	}
	return diff.String()
}
