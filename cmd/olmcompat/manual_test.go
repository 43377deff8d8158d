package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

var (
	// A block may be indented, as it is in a numbered list.
	fencedBlock   = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")
	commandLine   = regexp.MustCompile(`(?m)(?:^\s*(?:- )?(?:run: )?|bin/)olmcompat ([^|#>\n]*)`)
	shellVariable = regexp.MustCompile(`"\$\w+"`)
	exitsComment  = regexp.MustCompile(`(?m)[ \t]+# exits (\d)\b.*$`)
)

// manualPages returns the text of the README and of every page under docs, by its path in the repository.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{"README.md": readPage(t, "README.md")}
	err := fs.WalkDir(os.DirFS(testenv.Repo()), "docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			pages[path] = readPage(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Repo(path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// codeBlock is a fenced block of a page.
type codeBlock struct {
	language, text string
	line           int
	// output is the text block that comes directly after this one, if there is one.
	output string
}

func codeBlocks(page string) []codeBlock {
	var blocks []codeBlock
	previousEnd := 0
	for _, at := range fencedBlock.FindAllStringSubmatchIndex(page, -1) {
		indent := page[at[2]:at[3]]
		block := codeBlock{
			language: page[at[4]:at[5]],
			text:     strings.ReplaceAll("\n"+page[at[6]:at[7]], "\n"+indent, "\n")[1:],
			line:     1 + strings.Count(page[:at[0]], "\n"),
		}
		if block.language == "text" && len(blocks) > 0 && strings.TrimSpace(page[previousEnd:at[0]]) == "" {
			blocks[len(blocks)-1].output = block.text
		}
		blocks = append(blocks, block)
		previousEnd = at[1]
	}
	return blocks
}

// A page's sh blocks are run. Its other commands need a cluster, a registry or
// files of the reader's, so only their flags are checked.
func TestTheManualsCommandsWork(t *testing.T) {
	for path, page := range manualPages(t) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			var runnable []codeBlock
			for _, block := range codeBlocks(page) {
				switch block.language {
				case "sh":
					runnable = append(runnable, block)
				case "bash", "yaml":
					expectKnownFlags(t, block.text)
				}
			}
			if len(runnable) == 0 {
				return
			}
			if err := runBlocks(runnable, t.TempDir(), t.TempDir()); err != nil {
				t.Error(err)
			}
		})
	}
}

// runBlocks runs the blocks in one shell in dir, and compares what each prints with the output that the page shows.
// They start in the example project, unless they run init themselves.
func runBlocks(blocks []codeBlock, dir, outputDir string) error {
	script := `trap 'echo "exit status $?: $BASH_COMMAND" >&2' ERR` + "\n"
	if !slices.ContainsFunc(blocks, func(b codeBlock) bool { return strings.Contains(b.text, "olmcompat init") }) {
		script += "olmcompat init --example\n"
	}
	for i, block := range blocks {
		script += fmt.Sprintf("exec >\"$1/%d\" 2>&1\n", i)
		script += exitsComment.ReplaceAllString(block.text, ` && status=0 || status=$$?; `+
			`[ $$status = $1 ] || { echo "exit status $$status, want $1"; exit 1; }`)
	}
	shell := exec.Command("bash", "-e", "-o", "pipefail", "-c", script, "bash", outputDir)
	shell.Dir = dir
	last, runErr := shell.CombinedOutput()

	var line int
	var mismatches []string
	for i, block := range blocks {
		output, err := os.ReadFile(filepath.Join(outputDir, strconv.Itoa(i)))
		if err != nil && runErr != nil {
			break // The shell stopped before this block.
		} else if err != nil {
			return err
		}
		last, line = output, block.line
		if missing := firstMissingLine(block.output, string(output)); missing != "" {
			mismatches = append(mismatches,
				fmt.Sprintf("the block at line %d does not print\n%s\nIt prints:\n%s", line, missing, output))
		}
	}
	if runErr != nil {
		return fmt.Errorf("the block at line %d failed: %w\n%s", line, runErr, last)
	}
	if len(mismatches) > 0 {
		return errors.New(strings.Join(mismatches, "\n"))
	}
	return nil
}

// firstMissingLine looks for the shown lines in the output, in order. Three dots stand for any text.
func firstMissingLine(shown, output string) string {
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(shown) {
		line = strings.TrimSpace(line)
		if line == "" || line == "..." {
			continue
		}
		pattern := regexp.MustCompile(`^\s*` + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + `\s*$`)
		found := slices.IndexFunc(rest, pattern.MatchString)
		if found < 0 {
			return line
		}
		rest = rest[found+1:]
	}
	return ""
}

func TestAWrongExampleIsNoticed(t *testing.T) {
	for name, c := range map[string]struct{ commands, shown, want string }{
		"right":            {"echo one two; echo three >&2\nfalse # exits 1", "one ...\n...\nthree", ""},
		"other output":     {"echo one two", "one", "does not print\none"},
		"other order":      {"echo one; echo two", "two\none", "does not print\none"},
		"failure":          {"false | cat\necho one", "one", "exit status 1"},
		"no failure":       {"true # exits 1", "", "exit status 0, want 1"},
		"another failure":  {"olmcompat --nonsense # exits 1", "", "exit status 2, want 1"},
		"an earlier block": {"echo one\n```\n```sh\necho two", "one", "does not print\none"},
	} {
		t.Run(name, func(t *testing.T) {
			blocks := codeBlocks("```sh\n" + c.commands + "\n```\n\n```text\n" + c.shown + "\n```\n")
			err := runBlocks(blocks[:len(blocks)-1], t.TempDir(), t.TempDir())
			if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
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
