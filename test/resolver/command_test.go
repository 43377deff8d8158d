package resolver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// commandPath is the olmcompat binary that TestMain builds from this checkout.
var commandPath string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "olmcompat")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	commandPath = filepath.Join(dir, "olmcompat")
	build := exec.Command("go", "-C", testenv.Repo(), "build", "-o", commandPath, "./cmd/olmcompat")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building olmcompat: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

// olmcompat runs the command, which must succeed, and returns its standard output.
func olmcompat(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), commandPath, args...)
	cmd.Dir = t.TempDir()
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("olmcompat %s: %v\n%s%s", strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout)
}
