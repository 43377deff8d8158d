// Package input reads files as people save them, within stated limits.
// Every reader of users' files goes through it.
package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// The largest file of each kind that is read.
const (
	MaxMatrixSize   = 1 << 20
	MaxManifestSize = 32 << 20
	MaxCatalogSize  = 256 << 20
)

// IsDataFile reports whether a file is named as YAML or JSON, in either case.
func IsDataFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// ReadFile returns the bytes of the file at path, as they are.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Unopened(path, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(file, path, limit)
}

// ReadFS is [ReadFile] for a file of fsys. Errors call the file label.
func ReadFS(fsys fs.FS, name, label string, limit int64) ([]byte, error) {
	// Opening a pipe that lies in a folder would wait for ever.
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, diag.Unreadable(diag.Position{File: label}, "this is not a regular file", "")
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, Unopened(label, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(file, label, limit)
}

func readAll(file fs.File, label string, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > limit {
			return nil, tooLarge(label, limit)
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, Unopened(label, err)
	}
	if int64(data.Len()) > limit {
		return nil, tooLarge(label, limit)
	}
	return data.Bytes(), nil
}

func tooLarge(label string, limit int64) error {
	return diag.Unreadable(diag.Position{File: label},
		fmt.Sprintf("the file is larger than the limit of %d MiB", limit>>20), "check that it is the right file, or split it")
}

// Unopened reports a failed read under label, without the path that err repeats.
func Unopened(label string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Unreadable(diag.Position{File: label}, "cannot read it: "+err.Error(), "")
}

// Encoding is how a text file was saved.
type Encoding struct {
	BOM   bool
	UTF16 binary.AppendByteOrder // nil for UTF-8
	CRLF  bool
}

const byteOrderMark = "\xef\xbb\xbf"

// Decode returns the text as UTF-8 with LF line ends and no byte-order mark,
// and how it was saved. Clean text is returned without a copy.
func Decode(data []byte, label string) ([]byte, Encoding, error) {
	var saved Encoding
	if len(data) >= 2 {
		var order binary.ByteOrder
		switch {
		case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
			order, saved.UTF16 = binary.LittleEndian, binary.LittleEndian
		case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
			order, saved.UTF16 = binary.BigEndian, binary.BigEndian
		}
		if order != nil {
			if len(data)%2 != 0 {
				return nil, saved, diag.Unreadable(diag.Position{File: label},
					"the file starts as UTF-16 text but ends in half a character", "save it as UTF-8")
			}
			units := make([]uint16, len(data)/2)
			for i := range units {
				units[i] = order.Uint16(data[2*i:])
			}
			data = []byte(string(utf16.Decode(units)))
		}
	}
	data, saved.BOM = bytes.CutPrefix(data, []byte(byteOrderMark))
	if bytes.IndexByte(data, '\r') >= 0 {
		saved.CRLF = bytes.Contains(data, []byte("\r\n"))
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data, saved, nil
}

// Encode undoes [Decode], so that an edited file is saved as it was.
func (e Encoding) Encode(text []byte) []byte {
	if e.CRLF {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if e.BOM {
		text = append([]byte(byteOrderMark), text...)
	}
	if e.UTF16 == nil {
		return text
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune(string(text))) {
		wide = e.UTF16.AppendUint16(wide, unit)
	}
	return wide
}
