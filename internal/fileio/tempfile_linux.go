package fileio

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const fileDescriptorDir = "/proc/self/fd"

// openUnnamed creates a file in folder that has no name, and disappears if the process ends.
func openUnnamed(folder string) (*os.File, error) {
	// Without /proc the file could never be given a name.
	if _, err := os.Stat(fileDescriptorDir); err != nil {
		return nil, err
	}
	return os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
}

// linkUnnamed gives a name to a file from [openUnnamed].
func linkUnnamed(file *os.File, path string) error {
	descriptor := fmt.Sprintf("%s/%d", fileDescriptorDir, file.Fd())
	return unix.Linkat(unix.AT_FDCWD, descriptor, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
