package matrix

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Folder is the folder in which a project keeps its matrices, by convention.
const Folder = "compat"

//go:embed schema.json
var jsonSchema string

// JSONSchema returns the format's JSON Schema, for editors.
func JSONSchema() string { return jsonSchema }

// Load reads the matrix in a file. If the file is invalid, the error is a [diag.InputError] that lists every problem.
func Load(path string) (*Matrix, error) {
	data, err := fileio.ReadFile(path, fileio.MaxMatrixSize)
	if err != nil {
		return nil, err
	}
	return Parse(data, path)
}

// Parse is like [Load], for a file that has been read already. file is its path.
func Parse(data []byte, file string) (*Matrix, error) {
	root, err := fileio.ParseYAMLDocument(data, file)
	if err != nil {
		return nil, err
	}
	d := decoder{file: file}
	m := d.matrix(root)
	if len(d.problems) > 0 {
		diag.Sort(d.problems)
		return nil, &diag.InputError{Findings: d.problems}
	}
	return m, nil
}

// LoadAll reads the matrices that the paths name: each is a file, or a folder
// of .yaml, .yml and .json files. No two may be for the same package.
func LoadAll(paths ...string) ([]*Matrix, error) {
	var matrices []*Matrix
	var problems []diag.Finding
	for _, path := range paths {
		files, err := filesIn(path)
		problems = append(problems, diag.FindingsOf(err, path)...)
		for _, file := range files {
			m, err := Load(file)
			if err == nil {
				err = checkDistinct(m, matrices)
			}
			if err != nil {
				problems = append(problems, diag.FindingsOf(err, file)...)
				continue
			}
			matrices = append(matrices, m)
		}
	}
	if len(problems) > 0 {
		return nil, &diag.InputError{Findings: problems}
	}
	return matrices, nil
}

// checkDistinct returns an error if one of the other matrices is for the same package as m.
func checkDistinct(m *Matrix, others []*Matrix) error {
	i := slices.IndexFunc(others, func(other *Matrix) bool { return other.Package == m.Package })
	if i < 0 {
		return nil
	}
	message := "package " + m.Package + " already has a matrix, " + others[i].File
	return diag.Unreadable(m.PositionOf("package"), message, "keep one matrix for each package")
}

// filesIn returns the matrix files in a folder, or the path itself if it is a file.
func filesIn(path string) ([]string, error) {
	const hint = "name a matrix file, or write one with 'olmcompat init' ('olmcompat init --example' to try it out)"
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return nil, diag.Unreadable(diag.Position{File: path}, "no such matrix file or folder", hint)
	}
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if fileio.IsDataFile(name) && !entry.IsDir() && name[0] != '.' && !strings.HasSuffix(name, "schema.json") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, diag.Unreadable(diag.Position{File: path}, "the folder holds no .yaml, .yml or .json matrix", hint)
	}
	return files, nil
}
