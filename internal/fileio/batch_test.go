package fileio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

func TestAKilledRunLeavesNothing(t *testing.T) {
	if old := os.Getenv("KILL_WHILE_WRITING"); old != "" {
		var b Batch
		b.Stream(old, func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<20))
			self, findErr := os.FindProcess(os.Getpid())
			return errors.Join(err, findErr, self.Kill())
		})
		t.Fatal(b.Commit(t.Context()))
	}
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has files without a name")
	}
	dir, old := withOldFile(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "KILL_WHILE_WRITING="+old)
	if err := child.Run(); err == nil || child.ProcessState.Exited() {
		t.Fatalf("the child was not killed: %v", err)
	}
	if diff := cmp.Diff(map[string]string{"old": "before"}, contents(t, dir)); diff != "" {
		t.Error(diff)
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
