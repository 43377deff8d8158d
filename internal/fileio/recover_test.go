package fileio

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func save(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
}

// interrupt leaves a batch of four changes in a new working directory as a kill would, after made of them.
func interrupt(t *testing.T, made int) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, save("first", "old"), save("gone", "old"), save("last", "old"))
	var b Batch
	b.Write("first", []byte("new"))
	b.Remove("gone")
	b.Create("made/file", []byte("new"))
	b.Write("last", []byte("new"))
	var targets []string
	for _, op := range b.operations {
		targets = append(targets, ResolveLinks(op.path))
	}
	j := &journal{Command: "olmcompat release", home: ResolveLinks(".")}
	must(t, makeIgnoredFolder(j.path("")), b.stage(t.Context(), j, targets), j.apply())
	for _, c := range j.Changes[made:] {
		if c.sums.After != "" {
			must(t, os.Rename(c.path, c.newFile))
		}
		if c.sums.Before != "" {
			must(t, os.Link(c.oldFile, c.path))
		}
	}
}

// nextRun starts a command that does nothing, and returns what it says.
func nextRun(t *testing.T, folder string, readOnly bool) (said string, err error) {
	t.Helper()
	w := Workspace{Folders: []string{folder}, ReadOnly: readOnly, Say: func(s string) { said += s }}
	if err = w.Run(t.Context(), func(context.Context) error { return nil }); err != nil {
		said += err.Error()
	}
	return said, err
}

func TestRecoveryKeepsLaterEdits(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		made  int
		edits []string
		says  string
		fails bool
		want  files
	}{
		"none": {3, nil, "Undid the interrupted 'olmcompat release'.", false,
			files{"first": "old", "gone": "old", "last": "old"}},
		"of a file not yet written": {3, []string{"last"}, "Undid", false,
			files{"first": "old", "gone": "old", "last": "mine"}},
		"in place of a removed file": {3, []string{"gone"}, "Undid", false,
			files{"first": "old", "gone": "mine", "last": "old"}},
		"in place of a file not yet made": {2, []string{"made/file"}, "Undid", false,
			files{"first": "old", "gone": "old", "made": "", "made/file": "mine", "last": "old"}},
		"in a new folder": {3, []string{"made/notes"}, "Undid", false,
			files{"first": "old", "gone": "old", "made": "", "made/notes": "mine", "last": "old"}},
		"of a written file": {1, []string{"first"}, "Finished", false,
			files{"first": "mine", "made": "", "made/file": "new", "last": "new"}},
		"of a new file": {3, []string{"made/file"}, "Finished", false,
			files{"first": "new", "made": "", "made/file": "mine", "last": "new"}},
		"of both kinds": {3, []string{"first", "last"}, "edited after it wrote there: first", true,
			files{"first": "mine", "gone": "old", "last": "mine"}},
	} {
		t.Run(name, func(t *testing.T) {
			interrupt(t, c.made)
			for _, file := range c.edits {
				must(t, save(file, "mine"))
			}
			if said, err := nextRun(t, ".", false); !strings.Contains(said, c.says) || (err != nil) != c.fails {
				t.Errorf("got %q and error %v", said, err)
			}
			if diff := cmp.Diff(c.want, contents(t, ".")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAReaderRefusesHalfWrittenFiles(t *testing.T) {
	interrupt(t, 3)
	must(t, os.Mkdir("other", 0o777))
	before := contents(t, ".")
	for folder, isRefused := range map[string]bool{".": true, "made": true, "other": false} {
		if said, _ := nextRun(t, folder, true); strings.Contains(said, "half-written") != isRefused {
			t.Errorf("in %s: %q", folder, said)
		}
	}
	if diff := cmp.Diff(before, contents(t, ".")); diff != "" {
		t.Error(diff)
	}
}

func TestAJournalFromElsewhereChangesNothingOutside(t *testing.T) {
	for _, c := range []change{
		{Folder: "..", Name: "outside/file"},
		{Folder: "../outside", Name: "file"},
		{Folder: "ROOT/outside", Name: "file"},
		{Folder: "link", Name: "file"},
		{Folder: ".", Name: "../outside/file"},
		{Folder: ".", Name: "link/file"},
		{Folder: ".", Name: "filelink"},
		{Folder: ".", Name: ".git/file"},
		{Folder: ".git", Name: "file"},
	} {
		for _, action := range []string{"replace", "remove"} {
			root := ResolveLinks(t.TempDir())
			home, outside := filepath.Join(root, "project"), filepath.Join(root, "outside")
			must(t, save(outside+"/file", "kept"), save(home+"/.git/file", "kept"), save(root+"/content", "other"))
			if errors.Join(os.Symlink(outside, home+"/link"), os.Symlink(outside+"/file", home+"/filelink")) != nil {
				t.Skip("cannot make links here")
			}
			listed := change{Folder: strings.Replace(c.Folder, "ROOT", filepath.ToSlash(root), 1), Name: c.Name}
			j := &journal{Schema: journalSchema, Changes: []*change{{Folder: ".", Name: "a"}, &listed}, home: home}
			text, err := json.Marshal(j)
			_ = j.locate(text) // the first change is located even if the second is refused
			var sums checksums
			sums.After, _ = checksum(outside + "/file")
			must(t, err, save(j.path(journalFile), string(text)), os.Mkdir(j.Changes[0].staging, 0o777))
			if action == "replace" {
				sums.Before, _ = checksum(root + "/content")
				must(t, save(filepath.Join(j.Changes[0].staging, "1.old"), "other"))
			}
			text, err = json.Marshal([]checksums{{}, sums})
			must(t, err, save(j.path(checksumsFile), string(text)))

			said, _ := nextRun(t, home, false)
			for _, folder := range []string{outside, home + "/.git"} {
				if diff := cmp.Diff(map[string]string{"file": "kept"}, contents(t, folder)); diff != "" || said == "" {
					t.Errorf("%s %s in %s: said %q\n%s", action, c.Name, c.Folder, said, diff)
				}
			}
		}
	}
}

// The files here are as a release wrote them, so they are never edited: a new format gets a new test.
func TestAStoredJournalIsUndone(t *testing.T) {
	t.Chdir(t.TempDir())
	const staging = ".olmcompat-6aaf2788a457043ee7085eeee9a86f24.tmp"
	must(t,
		save(".olmcompat-journal/journal.json", `{"schema": "olmcompat/journal/v1", "command": "olmcompat sync", `+
			`"nonce": "N", "changes": [{"folder": ".", "name": "file"}]}`),
		save(".olmcompat-journal/checksums.json", `[{
			"before": "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4",
			"after": "11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437"}]`),
		save(staging+"/0.old", "old"), save("file", "new"))
	_, err := nextRun(t, ".", false)
	if diff := cmp.Diff(map[string]string{"file": "old"}, contents(t, ".")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAJournalThatCannotBeReadIsLeft(t *testing.T) {
	for _, text := range []string{
		``, `[`, `{"schema": "olmcompat/journal/v2"}`, `{"schema": "olmcompat/journal/v1", "changes": [null]}`,
	} {
		t.Chdir(t.TempDir())
		must(t, save(".olmcompat-journal/journal.json", text))
		if said, err := nextRun(t, ".", false); err == nil || len(contents(t, ".")) != 2 {
			t.Errorf("%s: %q", text, said)
		}
	}
}

func TestOnlyReadersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	for _, readOnly := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
		first := Workspace{Folders: []string{dir, dir + "/."}, ReadOnly: readOnly[0]}
		must(t, first.Run(t.Context(), func(context.Context) error {
			second := Workspace{Folders: []string{dir}, ReadOnly: readOnly[1]}
			impatient, cancel := context.WithDeadline(t.Context(), time.Time{})
			defer cancel()
			err := second.Run(impatient, func(context.Context) error { return nil })
			if shared := err == nil; shared != (readOnly[0] && readOnly[1]) {
				t.Errorf("only reading: %v, error: %v", readOnly, err)
			}
			return nil
		}))
	}
	var b Batch
	b.Write(dir+"/file", nil)
	reader := Workspace{Folders: []string{dir}, ReadOnly: true}
	if err := reader.Run(t.Context(), b.Commit); err == nil || len(contents(t, dir)) > 0 {
		t.Errorf("a reader gives %v and leaves %v", err, contents(t, dir))
	}
}
