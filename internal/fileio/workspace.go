package fileio

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Workspace is where one command reads and writes.
type Workspace struct {
	// Command is the command's name, for the next run to show if this one is interrupted.
	Command string
	// Folders are those of the project and the output, which need not exist. A batch keeps its journal in the
	// first that holds one of its files.
	Folders []string
	// ReadOnly lets the command run beside other readers. It may then write nothing, not even to recover.
	ReadOnly bool
	// Say shows a sentence to the user.
	Say func(string)

	locked     []string
	committing sync.Mutex
}

type workspaceKey struct{}

// workspaceOf returns the workspace of a running command. A caller of the library gets an empty one.
func workspaceOf(ctx context.Context) *Workspace {
	if w, ok := ctx.Value(workspaceKey{}).(*Workspace); ok {
		return w
	}
	return &Workspace{Say: func(string) {}}
}

// Run waits for the command's turn, deals with any work that a killed command left, and then calls run.
func (w *Workspace) Run(ctx context.Context, run func(context.Context) error) error {
	for i, folder := range w.Folders {
		w.Folders[i] = ResolveLinks(folder)
	}
	unlock := func() {}
	defer func() { unlock() }()
	// The command that we wait for may make one of the folders, which then needs a lock too.
	for w.findFolders() {
		unlock()
		held, err := lock(ctx, w.locked, w.ReadOnly, w.Say)
		if err != nil {
			return err
		}
		unlock = held
	}
	for _, folder := range w.locked {
		if err := w.recover(folder); err != nil {
			return err
		}
	}
	return run(context.WithValue(ctx, workspaceKey{}, w))
}

// findFolders adds the folders that exist to those that are to be locked, and reports whether any is new.
func (w *Workspace) findFolders() bool {
	known := len(w.locked)
	for _, folder := range w.Folders {
		if isRealFolder(folder) && !w.hasLocked(folder) {
			w.locked = append(w.locked, folder)
		}
	}
	if w.ReadOnly {
		w.addEnclosingProjects()
	}
	return len(w.locked) > known
}

// hasLocked compares the folders themselves, since one that has two names cannot be locked under both.
func (w *Workspace) hasLocked(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && slices.ContainsFunc(w.locked, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}

// holds reports whether a file is in one of the folders. Without any, there is no limit.
func (w *Workspace) holds(path string) bool {
	return len(w.Folders) == 0 || slices.ContainsFunc(w.Folders, func(f string) bool { return IsInside(f, path) })
}

// addEnclosingProjects adds each folder further up whose journal is about a file in the workspace, as when a
// command is given only a project's catalog.
func (w *Workspace) addEnclosingProjects() {
	for _, folder := range slices.Clone(w.locked) {
		for folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
			j, _ := readJournal(folder) // one that cannot be read is not known to be about these folders
			isAboutUs := j != nil && slices.ContainsFunc(j.Changes, func(c *change) bool { return w.holds(c.path) })
			if isAboutUs && !w.hasLocked(folder) {
				w.locked = append(w.locked, folder)
			}
		}
	}
}

// recover deals with the journal in a folder that is locked, and whose journal is therefore that of a dead run.
func (w *Workspace) recover(folder string) error {
	j, err := readJournal(folder)
	switch {
	case j == nil:
		return err
	case w.ReadOnly && j.halfDone:
		return diag.Unreadable(diag.Position{File: shortPath(j.path(""))},
			j.name()+" has left the files half-written", "run that command again")
	case w.ReadOnly:
		w.Say("The temporary files of " + j.name() + " are still there; the next command that writes removes them.")
		return nil
	}
	outcome, err := j.recover()
	if outcome != "" {
		w.Say(outcome)
	}
	return err
}

// startJournal makes the journal's folder for a batch of files, in the first place that can be written and
// where the next run will look. The caller calls leave once the journal is gone.
func (w *Workspace) startJournal(ctx context.Context, files []string) (j *journal, leave func(), err error) {
	homes := slices.DeleteFunc(slices.Clone(w.Folders), func(folder string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return IsInside(folder, filepath.Dir(file)) })
	})
	for _, home := range slices.Concat(homes, w.locked, []string{filepath.Dir(files[0])}) {
		if leave, err = w.enter(ctx, home); err != nil {
			if _, cannotMake := errors.AsType[*fs.PathError](err); cannotMake {
				continue
			}
			return nil, nil, err
		}
		j = &journal{Command: w.Command, home: home}
		if err = makeIgnoredFolder(j.path("")); err == nil {
			return j, leave, nil
		}
		leave()
	}
	return nil, nil, writeError(shortPath(files[0]), err)
}

// lateLockWait limits the wait for a folder while others are held, in which two runs could wait for each other.
const lateLockWait = time.Minute

// enter makes, locks and recovers a folder, unless [Workspace.Run] has done so.
func (w *Workspace) enter(ctx context.Context, folder string) (leave func(), err error) {
	if w.hasLocked(folder) {
		return func() {}, nil
	}
	existing := existingPart(folder)
	unlock := func() {}
	leave = func() {
		removeEmpty(folder, existing)
		unlock()
	}
	ctx, cancel := context.WithTimeout(ctx, lateLockWait)
	defer cancel()
	if err = os.MkdirAll(folder, 0o777); err == nil {
		var held func()
		if held, err = lock(ctx, []string{folder}, false, w.Say); err == nil {
			unlock, err = held, w.recover(folder)
		}
	}
	if err != nil {
		leave()
	}
	return leave, err
}
