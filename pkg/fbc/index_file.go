package fbc

import (
	"bytes"
	"hash/maphash"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// indexedFile is what an [Index] keeps of a file.
type indexedFile struct {
	catalogFile
	objects []indexedObject
	// damage is about the parts of the file whose package cannot be told.
	damage []diag.Finding
	// text is kept only if the file is damaged, or if its objects cannot be read from the disk as they are.
	text []byte
}

// indexedObject says where an object is, and whose it is.
type indexedObject struct {
	file             *indexedFile
	schema, pkg      string
	start, end, line int
	isJSON           bool
	checksum         uint64
}

var checksumSeed = maphash.MakeSeed()

func (o indexedObject) at() diag.Position { return diag.Position{File: o.file.label, Line: o.line} }

func indexFile(file catalogFile, buffer *[]byte, aliasBytes *atomic.Int64) *indexedFile {
	f := &indexedFile{catalogFile: file}
	data, err := file.read(*buffer)
	if err != nil {
		f.damage = diag.FindingsOf(err, file.label)
		return f
	}
	*buffer = data
	text, encoding := fileio.Decode(data)
	isAsOnDisk := file.path != "" && encoding.Mark == "" && bytes.IndexByte(data, '\r') < 0
	size := len(text)
	if !bytes.HasSuffix(text, newline) {
		text = append(text, '\n') // so that splitting makes no copy
	}
	r := reader{label: file.label, aliasBytes: aliasBytes}
	documents := r.split(text)
	if r.hasTooMany(documents) {
		documents = nil
	}
	start := 0
	for _, doc := range documents {
		// Only space and comments lie between two documents, so the search ends at once.
		start += bytes.Index(text[start:], doc.Text)
		end := min(start+len(doc.Text), size)
		schema, pkg, goOn := r.owner(doc)
		if schema != "" {
			checksum := maphash.Bytes(checksumSeed, text[start:end])
			f.objects = append(f.objects, indexedObject{f, schema, pkg, start, end, doc.Line, doc.isJSON, checksum})
		}
		if start = end; !goOn {
			break
		}
	}
	if !file.maybeStray || len(f.objects) > 0 || bytes.Contains(text, []byte(SchemaPackage)) && !isProse(file.label) {
		f.damage = diag.FindingsOf(unreadableError(r.findings), file.label)
	}
	if len(f.damage) > 0 || !isAsOnDisk && len(f.objects) > 0 {
		f.text = slices.Clone(text)
	}
	return f
}

func isProse(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".md") }

// owner returns an object's schema and package. The schema is "" if the object is unreadable or empty.
// It parses the object only if a glance does not tell. goOn is false if reading must stop.
func (r *reader) owner(doc document) (schema, pkg string, goOn bool) {
	if head, plain := glance(doc); plain {
		if head.Schema == SchemaPackage {
			head.Package = head.Name
		}
		if head.Schema != "" && head.Package != "" {
			return head.Schema, head.Package, true
		}
	}
	r.catalog = Catalog{}
	goOn = r.readDocument(doc) && r.counts[diag.RuleUnreadable] <= maxFindings
	switch c := r.catalog; {
	case len(c.Packages) > 0:
		schema, pkg = SchemaPackage, c.Packages[0].Name
	case len(c.Channels) > 0:
		schema, pkg = SchemaChannel, c.Channels[0].Package
	case len(c.Bundles) > 0:
		schema, pkg = SchemaBundle, c.Bundles[0].Package
	case len(c.Deprecations) > 0:
		schema, pkg = SchemaDeprecations, c.Deprecations[0].Package
	case len(c.Others) > 0:
		return c.Others[0].Schema, c.Others[0].Package, goOn
	}
	if schema != "" && pkg == "" {
		r.fail(diag.Unreadable(r.at(doc.firstLine()), "this "+schema+" names no package", ""))
		schema = ""
	}
	return schema, pkg, goOn
}

// plainName matches a name that means the same in YAML and JSON, with or without its quotes.
var plainName = regexp.MustCompile(`^(?:"([A-Za-z0-9][\w.+-]*)"|([A-Za-z0-9][\w.+-]*))$`)

// glance reads an object's schema, package and name from its top-level keys, and looks at nothing below those.
// It reports false unless the object is written as plainly as opm writes it.
func glance(doc document) (head Other, plain bool) {
	// take reports false for a key that is repeated or in another letter case, and for a value that needs a parser.
	take := func(key, value []byte) (isHead, ok bool) {
		for name, field := range map[string]*string{"schema": &head.Schema, "package": &head.Package, "name": &head.Name} {
			if bytes.EqualFold(key, []byte(name)) {
				ok = string(key) == name && *field == "" && plainName.Match(value)
				*field = string(bytes.Trim(value, `"`))
				return true, ok
			}
		}
		return false, len(key) > 0 &&
			!slices.ContainsFunc(key, func(c byte) bool { return c|0x20 < 'a' || c|0x20 > 'z' })
	}
	if doc.isJSON {
		for key, value := range yamljson.Fields(doc.Text) {
			if _, ok := take(key, value); !ok {
				return head, false
			}
		}
		return head, true
	}
	afterHead := false
	for line := range bytes.Lines(bytes.TrimPrefix(doc.Text, []byte("---\n"))) {
		switch {
		case line[0] == '\n', line[0] == '#':
		case line[0] == ' ', bytes.HasPrefix(line, []byte("- ")):
			if afterHead {
				return head, false // The value goes on.
			}
		default:
			key, value, found := bytes.Cut(line, []byte(":"))
			var ok bool
			if afterHead, ok = take(key, bytes.TrimSpace(value)); !ok || !found || value[0] > ' ' {
				return head, false
			}
		}
	}
	return head, true
}

// read returns the object's text, which is valid until buffer is used again.
func (o indexedObject) read(buffer *[]byte) (document, error) {
	*buffer = slices.Grow((*buffer)[:0], o.end-o.start+1)[:o.end-o.start]
	text := *buffer
	if o.file.text != nil {
		copy(text, o.file.text[o.start:])
	} else if err := o.readFromDisk(text); err != nil {
		return document{}, err
	}
	if !o.isJSON && !bytes.HasSuffix(text, newline) {
		text = append(text, '\n')
	}
	return document{yamljson.Document{Text: text, Line: o.line}, o.isJSON}, nil
}

func (o indexedObject) readFromDisk(text []byte) error {
	file, err := os.Open(o.file.path)
	if err != nil {
		return fileio.OpenError(o.file.label, err)
	}
	defer func() { _ = file.Close() }()
	if _, err := file.ReadAt(text, int64(o.start)); err != nil {
		return fileio.OpenError(o.file.label, err)
	}
	if maphash.Bytes(checksumSeed, text) != o.checksum {
		return diag.Unreadable(o.at(), "the file has changed while it was being read", "run the command again")
	}
	return nil
}
