package fileio

import (
	"io"
	"io/fs"
)

// ReadFSInto is like [ReadFS], but reuses a buffer, for a caller that reads many large files and keeps none.
// The result is part of buffer or, if that is too small, a new slice to pass next time.
func ReadFSInto(buffer []byte, fsys fs.FS, name, label string, limit int64) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit || info.Size() >= int64(cap(buffer)) {
		return ReadFS(fsys, name, label, limit)
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, OpenError(label, err)
	}
	defer func() { _ = file.Close() }()
	// Asking for one byte more shows whether the file has grown since it was measured.
	if length, _ := io.ReadFull(file, buffer[:info.Size()+1]); int64(length) == info.Size() {
		return buffer[:length], nil
	}
	return ReadFS(fsys, name, label, limit)
}
