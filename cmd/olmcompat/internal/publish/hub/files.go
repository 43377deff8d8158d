package hub

import (
	"os"
	"path/filepath"

	"github.com/olmcompat/olmcompat/internal/fileio"
)

// ReadIfPresent returns nil if there is no such file, and an error if there may be one that cannot be read.
func ReadIfPresent(path string, limit int64) ([]byte, error) {
	if fileio.NothingAt(path) {
		return nil, nil
	}
	data, err := fileio.ReadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path), path, limit)
	if err == nil && data == nil {
		data = []byte{}
	}
	return data, err
}

// ReadDirIfPresent is like [ReadIfPresent] for a folder. A plain file has no entries.
func ReadDirIfPresent(path string) ([]os.DirEntry, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() || fileio.NothingAt(path) {
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileio.OpenError(path, err)
	}
	return entries, nil
}
