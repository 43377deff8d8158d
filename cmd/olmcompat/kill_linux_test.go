package main

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// tree holds the content of each file below a folder. The names of folders end in a slash.
type tree map[string]string

func readTree(t *testing.T, root string) tree {
	t.Helper()
	files := tree{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			files[name+"/"] = ""
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// restore makes the files below root those of the tree.
func (files tree) restore(t *testing.T, root string) {
	t.Helper()
	var errs []error
	have := readTree(t, root)
	for name := range have {
		if _, wanted := files[name]; !wanted {
			errs = append(errs, os.RemoveAll(filepath.Join(root, name)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if content, exists := have[name]; strings.HasSuffix(name, "/") && !exists {
			errs = append(errs, os.Mkdir(filepath.Join(root, name), 0o777))
		} else if !exists || content != files[name] {
			path := filepath.Join(root, name)
			errs = append(errs, os.RemoveAll(path), os.WriteFile(path, []byte(files[name]), 0o666))
		}
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// statesOf runs the real command, stops it before each system call that can change a file, and returns each
// different state of root. These are all that a kill can leave, and the last is that of an undisturbed run.
func statesOf(t *testing.T, root, line string) []tree {
	t.Helper()
	runtime.LockOSThread() // only the thread that starts a process may trace it
	defer runtime.UnlockOSThread()
	child := exec.Command("olmcompat", strings.Fields(line)...)
	child.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := child.Start(); errors.Is(err, fs.ErrPermission) {
		t.Skip("processes cannot be traced here:", err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Process.Release() }()
	states := []tree{readTree(t, root)}
	record := func() {
		if now := readTree(t, root); !maps.Equal(now, states[len(states)-1]) {
			states = append(states, now)
		}
	}
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-child.Process.Pid, &status, unix.WALL, nil)
		signal := 0
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			t.Fatal(err)
		case !status.Stopped() && thread != child.Process.Pid:
			continue
		case !status.Stopped():
			if status.ExitStatus() != 0 {
				t.Fatalf("%s: exit status %d", line, status.ExitStatus())
			}
			record()
			return states
		case status.StopSignal() == unix.SIGTRAP|0x80:
			if isAboutToWrite(thread) {
				record()
			}
		case status.StopSignal() == unix.SIGTRAP || status.StopSignal() == unix.SIGSTOP:
			_ = unix.PtraceSetOptions(thread,
				unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		default:
			signal = int(status.StopSignal())
		}
		_ = unix.PtraceSyscall(thread, signal) // the thread is gone if the process is ending
	}
}

func isAboutToWrite(thread int) bool {
	var call struct {
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread),
		unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	writes := []uint64{
		unix.SYS_WRITE, unix.SYS_MKDIRAT, unix.SYS_LINKAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
	}
	return call.op == unix.PTRACE_SYSCALL_INFO_ENTRY &&
		(slices.Contains(writes, call.number) || call.number == unix.SYS_OPENAT && call.args[2]&unix.O_CREAT != 0)
}

func runInProcess(t *testing.T, line string) (status int, output string) {
	t.Helper()
	var out bytes.Buffer
	root := newRoot()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&out)
	root.SetErr(&out)
	return exitStatus(root.ExecuteContext(t.Context()), &out), out.String()
}

// enterProject makes a working directory with two matrices of one release, and returns the folder above it.
func enterProject(t *testing.T) (root string) {
	t.Helper()
	// In memory, the thousands of files that these tests write need not wait for a disk.
	if info, err := os.Stat("/dev/shm"); err == nil && info.IsDir() {
		t.Setenv("TMPDIR", "/dev/shm")
	}
	t.Setenv("SOURCE_DATE_EPOCH", "1790000000")
	t.Setenv("OLMCOMPAT_CACHE", t.TempDir())
	root = t.TempDir()
	const small = "schema: olmcompat/v1\npackage: meshlens\nbundles: bundles/meshlens/2.1.0\n" +
		"image: registry.example.com/bundle:v{version}\nsupport: [{istio: '1.30', operator: 2.1+}]\n"
	const drifted = small + "streams: [{name: v9, operator: 2.1+, istio: '1.30'}]\n"
	const dump = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: a, namespace: a}\n" +
		"spec: {name: meshlens, channel: stable}\nstatus: {installedCSV: meshlens.v1.4.0}\n"
	tree{
		"./":                   "",
		"project/":             "",
		"project/small.yaml":   small,
		"project/drifted.yaml": drifted,
		"project/dump.yaml":    dump,
	}.restore(t, root)
	t.Chdir(filepath.Join(root, "project"))
	return root
}

func TestEveryCommandRecoversFromAKillAtEveryWrite(t *testing.T) {
	const example, generate = "init --example", "generate"
	for _, lines := range [][]string{
		{example},
		{example, "init --bundles bundles -o other/matrix.yaml"},
		{example, generate},
		{example, generate, "generate --format json"},
		{example, "generate -o ../elsewhere/catalog"},
		{example, generate, "release 2.2.0 --add istio=1.31 --drop istio=1.30"},
		{example, "release 2.2.0 -o ../catalog"},
		{example, generate, "withdraw 1.2.0 --note Broken."},
		{example, "sync drifted.yaml --operator 2.1.0"},
		{example, "lint --update-baseline"},
		{example, "generate -o whole", "mirror --from dump.yaml --catalog whole -o ../catalog"},
		{example, "docs -o site/support.md"},
		{example, "publish openshift small.yaml -o ../hub --openshift 4.20..4.21"},
		{example, "publish operatorhub small.yaml -o ../hub"},
		{example, "publish image small.yaml --catalog-image registry.example.com/c:1 --base scratch --layout oci"},
	} {
		line := lines[len(lines)-1]
		t.Run(strings.ReplaceAll(line, "/", " "), func(t *testing.T) {
			root := enterProject(t)
			for _, before := range lines[:len(lines)-1] {
				if status, output := runInProcess(t, before); status != 0 {
					t.Fatal(output)
				}
			}
			states := statesOf(t, root, line)
			want := states[len(states)-1]
			if len(states) < 3 {
				t.Fatal("the command wrote nothing")
			}
			// The recovery is killed too, in the state that gives it the most to undo.
			for _, state := range slices.Backward(states) {
				if state.isHalfWritten() {
					state.restore(t, root)
					recovery := statesOf(t, root, line)
					recovered := slices.IndexFunc(recovery, func(s tree) bool { return !s.has(".olmcompat-") })
					states = append(states, recovery[:recovered+1]...)
					break
				}
			}
			t.Log(len(states), "states")
			for i, state := range states {
				state.restore(t, root)
				checkKilled(t, state)
				// Where the work was complete, a command may say that there is nothing left to do.
				status, output := runInProcess(t, line)
				if diff := cmp.Diff(want, readTree(t, root)); diff != "" || status != 0 && !state.isComplete(want) {
					t.Fatalf("after a kill in state %d: status %d\n%s\n%s", i, status, output, diff)
				}
			}
		})
	}
}

func (files tree) has(part string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool {
		return strings.Contains(name+"\n", part)
	})
}

func (files tree) isHalfWritten() bool { return files.has("/checksums.json\n") }

func (files tree) isComplete(want tree) bool {
	kept := maps.Clone(files)
	maps.DeleteFunc(kept, func(name, _ string) bool { return strings.Contains(name, ".olmcompat-") })
	return !files.isHalfWritten() && maps.Equal(kept, want)
}

// checkKilled checks that opm would find nothing amiss in a catalog, and that no verdict rests on half the files.
func checkKilled(t *testing.T, state tree) {
	t.Helper()
	for _, folder := range []string{"catalog", "../elsewhere/catalog", "../catalog"} {
		if c, findings, err := fbc.Read(folder, folder); err == nil && (len(findings) > 0 || len(c.Packages) > 1) {
			t.Fatalf("%s has %d packages and the findings %v", folder, len(c.Packages), findings)
		}
	}
	if state.has("project/.olmcompat-journal/checksums.json\n") {
		if status, output := runInProcess(
			t,
			"lint",
		); status != exitBadInput ||
			!strings.Contains(output, "half-written") {
			t.Fatalf("lint gives status %d and %s", status, output)
		}
	}
}
