package fileio

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd"

func openUnnamed(folder string) (*os.File, error) {
	// Without /proc the file could never be given a name.
	if _, err := os.Stat(descriptors); err != nil {
		return nil, err
	}
	return os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
}

func linkUnnamed(file *os.File, path string) error {
	return unix.Linkat(
		unix.AT_FDCWD,
		fmt.Sprintf("%s/%d", descriptors, file.Fd()),
		unix.AT_FDCWD,
		path,
		unix.AT_SYMLINK_FOLLOW,
	)
}
