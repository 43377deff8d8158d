package openshift

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// checksumPrefix starts the comment lines in which a generated template lists the checksums of its parts.
// They are what tells a person's edit from a part that the matrix used to ask for.
const checksumPrefix = "# Checksums, by which it notices edits:"

var (
	headerLine   = regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(generatedMark) + `.*\n`)
	checksumLine = regexp.MustCompile(`(?m)^` + checksumPrefix + `(.*)\n`)
	commentLine  = regexp.MustCompile(`(?m)^\s*(#.*|---)?\n`)
)

// savedTemplate is a template as the checkout has it.
type savedTemplate struct {
	path string
	// data is the file, and body is its text without our comments.
	data, body []byte
	parts      parts
	generated  bool
	// written has the checksums of the parts that were generated. It is nil if the file lists none.
	written parts
}

// readSavedTemplate returns nil if there is no such file.
func (w *packageWriter) readSavedTemplate(path string) (*savedTemplate, error) {
	data, err := hub.ReadIfPresent(path, fileio.MaxManifestSize)
	if err != nil || data == nil {
		return nil, err
	}
	text, _ := fileio.Decode(data)
	t := &savedTemplate{path: path, data: data, body: withoutHeader(text), generated: headerLine.Match(text)}
	for _, line := range checksumLine.FindAllSubmatch(text, -1) {
		if t.written == nil {
			t.written = parts{}
		}
		for sum := range strings.FieldsSeq(string(line[1])) {
			t.written[sum] = part{}
		}
	}
	t.parts, err = partsOfTemplate(data, path, w.project.Matrix.Package)
	return t, err
}

// generatedTemplates returns the templates in the package's folder that an earlier run wrote.
func (w *packageWriter) generatedTemplates() ([]*savedTemplate, error) {
	folder := filepath.Join(w.pkg.Folder, templatesFolder)
	entries, err := hub.ReadDirIfPresent(folder)
	if err != nil {
		return nil, err
	}
	var templates []*savedTemplate
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
		if err != nil {
			return nil, err
		}
		if text, _ := fileio.Decode(data); headerLine.Match(text) {
			t, err := w.readSavedTemplate(path)
			if err != nil {
				return nil, err
			}
			templates = append(templates, t)
		}
	}
	return templates, nil
}

func withoutHeader(text []byte) []byte {
	return checksumLine.ReplaceAll(headerLine.ReplaceAll(text, nil), nil)
}

// withHeader marks a template as generated, and lists the checksums of its parts.
func withHeader(body []byte, written parts) []byte {
	const checksumsPerLine = 11
	header := generatedHeader
	for sums := range slices.Chunk(slices.Sorted(maps.Keys(written)), checksumsPerLine) {
		header += checksumPrefix + " " + strings.Join(sums, " ") + "\n"
	}
	if rest, found := bytes.CutPrefix(body, []byte("---\n")); found {
		return slices.Concat([]byte("---\n"+header), rest)
	}
	return slices.Concat([]byte(header), body)
}

// hasOnlyParts reports whether the file is laid out as we write it, and so has no comment or key of anybody else.
func (t *savedTemplate) hasOnlyParts() bool {
	file, err := yamledit.Parse(t.body, t.path)
	if err != nil || len(file.Roots) == 0 {
		return len(bytes.TrimSpace(t.body)) == 0
	}
	c, err := readBasicTemplate(file.Roots[0], t.path)
	if err != nil {
		return false
	}
	text, err := basicTemplateOf(c)
	return err == nil && bytes.Equal(withoutHeader(text), t.body)
}

// isUntouched reports whether the file holds what was generated, and nothing else.
func (t *savedTemplate) isUntouched() bool {
	return t.written != nil && len(t.parts.without(t.written))+len(t.written.without(t.parts)) == 0 && t.hasOnlyParts()
}

// regenerateTemplate sets a mapping's text to the template for c. Of the checkout's
// template it keeps the comments and layout, and reports the edits that it cannot keep.
func (w *packageWriter) regenerateTemplate(ctx context.Context, m *catalogMapping, c *fbc.Catalog) error {
	path, err := w.templatePath(m)
	if err != nil {
		return err
	}
	want, err := partsOf(c, w.project.Matrix.Package)
	if err != nil {
		return err
	}
	saved, err := w.readSavedTemplate(path)
	if err != nil {
		return err
	}
	body := withoutHeader(m.text)
	if saved == nil {
		m.text = withHeader(body, want)
		return nil
	}
	w.checkEdits(path, saved.parts, want, saved)
	switch {
	case saved.hasOnlyParts():
	case len(commentLine.ReplaceAll(saved.body, nil)) == 0:
		// The file has nothing but comments yet.
		body = slices.Concat(saved.body, bytes.TrimPrefix(body, []byte("---\n")))
	default:
		if body, err = updateTemplate(ctx, saved.body, path, c); err != nil {
			return err
		}
		if body == nil {
			const hint = "give it the type " + semverTemplate + " in ci.yaml"
			return diag.Unreadable(diag.Position{File: path}, "ci.yaml maps this semver template as a basic one", hint)
		}
	}
	// New checksums alone are not worth a pull request, unless they take in a person's edit.
	if bytes.Equal(body, saved.body) && (saved.written == nil || len(want.without(saved.written, w.robotParts)) == 0) {
		m.text = saved.data
		return nil
	}
	_, encoding := fileio.Decode(saved.data)
	m.text = encoding.Encode(withHeader(body, want))
	return nil
}
