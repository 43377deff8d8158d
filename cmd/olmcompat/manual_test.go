package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	codeBlock     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	commandLine   = regexp.MustCompile(`(?m)(?:^\s*(?:- )?(?:run: )?|bin/)olmcompat ([^|#>\n]*)`)
	shellVariable = regexp.MustCompile(`"\$\w+"`)
	pageLink      = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatal("found no manual:", err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// A page's sh blocks run in order, in the example project. Its other commands
// need a cluster, a registry or files of the reader's, so only their flags are checked.
func TestTheManualsCommandsWork(t *testing.T) {
	for path, page := range manualPages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var script string
			for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
				switch block[1] {
				case "sh":
					script += block[2]
				case "bash", "yaml":
					expectKnownFlags(t, block[2])
				}
			}
			if !strings.Contains(script, "olmcompat init --example") {
				script = "olmcompat init --example\n" + script
			}
			shell := exec.Command("bash", "-ex", "-o", "pipefail", "-c", script)
			shell.Dir = t.TempDir()
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, page := range manualPages(t) {
		for _, link := range pageLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		expectKnownFlags(t, cmd.Example)
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRoot())
}

func expectKnownFlags(t *testing.T, script string) {
	t.Helper()
	for _, line := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		root := newRoot()
		root.InitDefaultCompletionCmd()
		root.InitDefaultVersionFlag()
		cmd, args, err := root.Find(strings.Fields(shellVariable.ReplaceAllString(line[1], "1.0.0")))
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(args)
		}
		if err != nil {
			t.Errorf("olmcompat %s: %v", line[1], err)
		}
	}
}
