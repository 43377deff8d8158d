//go:build unix

package fileio

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// lock keeps other runs out of the folders until unlock is called. Where the
// file system has no locks, each file is still replaced whole.
func lock(folders []string) (unlock func()) {
	var held []*os.File
	for _, folder := range inLockOrder(folders) {
		dir, err := os.Open(folder)
		if err != nil {
			continue
		}
		held = append(held, dir)
		if unix.Flock(int(dir.Fd()), unix.LOCK_EX) == nil {
			removeStaleTempFiles(dir)
		}
	}
	return func() {
		for _, dir := range held {
			_ = dir.Close()
		}
	}
}

// inLockOrder resolves and sorts the folders, so that all runs lock them in the same order and cannot
// deadlock.
func inLockOrder(folders []string) []string {
	var resolved []string
	for _, folder := range folders {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			continue
		}
		if target, err := filepath.EvalSymlinks(absolute); err == nil {
			resolved = append(resolved, target)
		}
	}
	slices.Sort(resolved)
	return slices.Compact(resolved)
}

// removeStaleTempFiles removes the temporary files that a killed run left behind. The caller holds the
// folder's lock, so they cannot belong to a run that is still going.
func removeStaleTempFiles(dir *os.File) {
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		if strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix) {
			_ = os.Remove(filepath.Join(dir.Name(), name))
		}
	}
}
