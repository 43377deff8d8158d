package fileio

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockRetry = 10 * time.Millisecond
	// quietWait is how long a run waits for its turn before it says so.
	quietWait = 2 * time.Second
)

// lock waits until it has all the folders, alone or shared with other readers. It holds none of them while it
// waits, so that two runs cannot wait for each other. The locks end with the process.
func lock(ctx context.Context, folders []string, shared bool, say func(string)) (unlock func(), err error) {
	notice := time.After(quietWait)
	for {
		unlock, busy := tryLock(folders, shared)
		if busy == "" {
			return unlock, nil
		}
		unlock()
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("another command is at work in %s: %w", busy, ctx.Err())
		case <-notice:
			say("Waiting for another command that is at work in " + busy + ".")
		case <-time.After(lockRetry):
		}
	}
}

// tryLock locks folders until it meets one that is busy. It passes over those whose file system has no locks.
func tryLock(folders []string, shared bool) (unlock func(), busy string) {
	var held []*flock.Flock
	unlock = func() {
		for _, l := range held {
			_ = l.Unlock()
		}
	}
	// With one order for all, the run that gets the first folder also gets the rest.
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		l := folderLock(folder)
		held = append(held, l)
		try := l.TryLock
		if shared {
			try = l.TryRLock
		}
		if locked, err := try(); !locked && err == nil {
			return unlock, folder
		}
	}
	return unlock, ""
}

// folderLock locks the folder itself, which leaves no file. Windows cannot, so there a temporary file stands in.
func folderLock(folder string) *flock.Flock {
	if runtime.GOOS == "windows" {
		sum := sha256.Sum256([]byte(strings.ToLower(folder)))
		return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("olmcompat-%x.lock", sum[:16])))
	}
	return flock.New(folder, flock.SetFlag(os.O_RDONLY))
}
