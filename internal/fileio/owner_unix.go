//go:build unix

package fileio

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the group and owner of the one that it replaces, as far as this user may.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// isPlanted reports whether another user made an entry in a folder, such as /tmp, where everyone may add one.
func isPlanted(folder string, entry fs.FileInfo) bool {
	stat, ok := entry.Sys().(*syscall.Stat_t)
	info, err := os.Stat(folder)
	return ok && int(stat.Uid) != os.Geteuid() && (err != nil || info.Mode()&fs.ModeSticky != 0)
}
