package fileio

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != "." {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func withOldFile(t *testing.T) (dir, old string) {
	t.Helper()
	dir = t.TempDir()
	old = filepath.Join(dir, "old")
	if err := os.WriteFile(old, []byte("before"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, old
}

func TestAFailedBatchChangesNothing(t *testing.T) {
	for name, fail := range map[string]func(b *Batch, old string, cancel func()){
		"full disk": func(b *Batch, old string, _ func()) {
			b.Stream(old+"2", func(io.Writer) error { return syscall.ENOSPC })
		},
		"interrupt": func(b *Batch, old string, cancel func()) {
			b.Stream(old+"2", func(io.Writer) error { cancel(); return nil })
		},
		"exists":      func(b *Batch, old string, _ func()) { b.Create(old, nil) },
		"edited":      func(b *Batch, old string, _ func()) { b.Edit(old, []byte("something else"), nil) },
		"is a folder": func(b *Batch, old string, _ func()) { b.Write(filepath.Join(filepath.Dir(old), "new"), nil) },
	} {
		dir, old := withOldFile(t)
		ctx, cancel := context.WithCancel(t.Context())
		var b Batch
		b.Write(old, []byte("after"))
		b.Write(filepath.Join(dir, "new", "deep", "file"), []byte("new"))
		fail(&b, old, cancel)
		if err := b.Commit(ctx); err == nil {
			t.Errorf("%s: no error", name)
		}
		cancel()
		if diff := cmp.Diff(map[string]string{"old": "before"}, contents(t, dir)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRunsAtOnceDoNotMix(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for run := range byte(8) {
		runs.Go(func() {
			var b Batch
			b.Write(filepath.Join(dir, "a", "f"), bytes.Repeat([]byte{'0' + run}, 100000))
			b.Write(filepath.Join(dir, "b", "f"), bytes.Repeat([]byte{'0' + run}, 100000))
			if err := b.Commit(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if files := contents(t, dir); len(files) != 4 || len(files["a/f"]) != 100000 || files["a/f"] != files["b/f"] {
		t.Errorf("got %d files, and %.1q beside %.1q", len(files), files["a/f"], files["b/f"])
	}
}

func TestEditKeepsLinkAndMode(t *testing.T) {
	dir, old := withOldFile(t)
	link := filepath.Join(dir, "link")
	if err := os.Symlink(old, link); err != nil {
		t.Skip("cannot make links here:", err)
	}
	var b Batch
	b.Edit(link, []byte("before"), []byte("after"))
	if err := b.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(old); contents(t, dir)["old"] != "after" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v with mode %v", contents(t, dir), info.Mode())
	}
}

func TestOnlyFilesAreReplaced(t *testing.T) {
	for want, add := range map[string]func(b *Batch){
		"dangling leads nowhere": func(b *Batch) { b.Write("dangling", nil) },
		"link dangling leads":    func(b *Batch) { b.Write("dangling/file", nil) },
		"loop leads nowhere":     func(b *Batch) { b.Create("loop", nil) },
		"it is a folder":         func(b *Batch) { b.Write("here", nil) },
		"old is not a folder":    func(b *Batch) { b.Write("old/file", nil) },
		"is a symbolic link":     func(b *Batch) { b.Remove("link") },
		"outside the project":    func(b *Batch) { b.Write("away", nil) },
		"the same file as old":   func(b *Batch) { b.Write("old", []byte("one")); b.Write("here/link", []byte("two")) },
	} {
		dir, _ := withOldFile(t)
		_, outside := withOldFile(t)
		t.Chdir(dir)
		links := map[string]string{"dangling": "nothing", "loop": "loop", "here": ".", "link": "old", "away": outside}
		for link, target := range links {
			if err := os.Symlink(target, link); err != nil {
				t.Skip("cannot make links here:", err)
			}
		}
		before := contents(t, dir)
		var b Batch
		add(&b)
		w := Workspace{Folders: []string{"."}}
		if err := w.Run(t.Context(), b.Commit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
			t.Errorf("%s: %s", want, diff)
		}
	}
}

func TestNamesCannotLeaveTheFolder(t *testing.T) {
	for _, name := range []string{"..", "../x", "a/../../x", "/etc/x", "", ".", "a\x00b"} {
		if path, err := JoinInside("out", name); err == nil {
			t.Errorf("%q gives %s", name, path)
		}
	}
	if path, err := JoinInside("out", "a/b"); err != nil || path != filepath.Join("out", "a", "b") {
		t.Errorf("got %s, %v", path, err)
	}
}
