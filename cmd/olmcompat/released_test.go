package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

var record = flag.String("record", "", "write testdata/released/answers with this `binary` of a release")

// run returns what the program under test, or the release to record, prints.
func run(t *testing.T, dir string, wantStatus int, args ...string) []byte {
	t.Helper()
	program := "olmcompat"
	if *record != "" {
		program = *record
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("%q: %v, want status %d\n%s%s", args, err, wantStatus, stdout, &stderr)
	}
	return stdout
}

func read(t *testing.T, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// released returns the release's answer, after recording got as that if asked to.
func released(t *testing.T, name string, got []byte) []byte {
	t.Helper()
	path := testenv.Repo("testdata", "released", "answers", name)
	if *record != "" {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return read(t, path)
}

// reworded turns the release's wording into today's. The rest of an answer that is not JSON must stay the same.
var reworded = strings.NewReplacer(
	"the hops of OLM", "the upgrades of OLM",
	"makes every hop", "makes every upgrade",
	"OLM v1 has no approval.", "```bash\n"+approveCommands+"\n```\n\nOLM v1 has no approval.",
)

const approveCommands = `kubectl -n meshlens wait ` + subscription + ` --for=condition=InstallPlanPending --timeout=10m
kubectl -n meshlens wait ` + subscription + ` '--for=jsonpath={.status.currentCSV}=meshlens.v2.0.0' --timeout=0 && ` +
	`kubectl -n meshlens patch installplan "$(kubectl -n meshlens get ` + subscription +
	` -o 'jsonpath={.status.installPlanRef.name}')" --type=merge -p '{"spec":{"approved":true}}'`

const subscription = "subscriptions.operators.coreos.com/meshlens"

func TestCommandsAnswerAsTheReleaseDid(t *testing.T) {
	for line := range strings.Lines(string(read(t, testenv.Repo("testdata", "released", "commands.txt")))) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		t.Run(words[0], func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for from, to := range map[string]string{"released/project": dir, "formats": filepath.Join(dir, "stored")} {
				if err := os.CopyFS(to, os.DirFS(testenv.Repo("testdata", from))); err != nil {
					t.Fatal(err)
				}
			}
			status, _ := strconv.Atoi(words[1])
			written := slices.Index(words, "<")
			got := run(t, dir, status, words[max(written+1, 2):]...)
			if written > 0 {
				got = read(t, dir, words[2])
			}
			want := released(t, words[0], got)
			if filepath.Ext(words[0]) != ".json" {
				if diff := cmp.Diff(reworded.Replace(string(want)), string(got)); diff != "" {
					t.Error(diff)
				}
				return
			}
			var was, is any
			if json.Unmarshal(want, &was) != nil || json.Unmarshal(got, &is) != nil {
				t.Fatalf("not JSON:\n%s", got)
			}
			for _, broken := range breaks("", was, is) {
				t.Error(broken)
			}
		})
	}
}

// breaks lists what a script that read was would miss in is. Fields may be added.
func breaks(path string, was, is any) (found []string) {
	switch was := was.(type) {
	case map[string]any:
		is, _ := is.(map[string]any)
		for key, value := range was {
			if now, kept := is[key]; kept {
				found = append(found, breaks(path+"."+key, value, now)...)
			} else {
				found = append(found, path+"."+key+" is gone")
			}
		}
		return found
	case []any:
		is, isList := is.([]any)
		if strings.HasSuffix(path, ".driver.rules") { // rules may be added, anywhere
			is = slices.DeleteFunc(is, func(rule any) bool { return !slices.ContainsFunc(was, sameID(rule)) })
		}
		if !isList || len(is) != len(was) {
			return []string{fmt.Sprintf("%s was %v, and is %v", path, was, is)}
		}
		for i := range was {
			found = append(found, breaks(fmt.Sprintf("%s[%d]", path, i), was[i], is[i])...)
		}
		return found
	}
	if was != is && (!mayChange.MatchString(path) || fmt.Sprintf("%T", was) != fmt.Sprintf("%T", is)) {
		return []string{fmt.Sprintf("%s was %#v, and is %#v", path, was, is)}
	}
	return nil
}

// mayChange matches what is no promise: a rule's wording, the build's own version, and a digest, which follows Go's gzip.
var mayChange = regexp.MustCompile(`\.(shortDescription\.text|driver\.version|digest)$`)

func sameID(a any) func(any) bool {
	return func(b any) bool { return a.(map[string]any)["id"] == b.(map[string]any)["id"] }
}

func TestBreaksAreNoticed(t *testing.T) {
	for is, want := range map[string]int{
		`{"a": [1, {"b": "x", "new": 1}], "new": 2}`: 0,
		`{"a": [1, {"b": "y"}]}`:                     1,
		`{"a": [1, {}]}`:                             1,
		`{"a": ["1", {"b": null}]}`:                  2,
		`{"a": [1]}`:                                 1,
		`{"a": null}`:                                1,
	} {
		var before, after any
		_, _ = json.Unmarshal([]byte(`{"a": [1, {"b": "x"}]}`), &before), json.Unmarshal([]byte(is), &after)
		if got := breaks("", before, after); len(got) != want {
			t.Errorf("%s: got %q", is, got)
		}
	}
}

func TestEveryReleasedFlagIsStillOffered(t *testing.T) {
	var offered []string
	var visit func(command ...string)
	visit = func(command ...string) {
		help := string(run(t, "", 0, append(command, "--help")...))
		_, flagHelp, _ := strings.Cut(help, "\nFlags:")
		for _, match := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[-\w]+)`).FindAllStringSubmatch(flagHelp, -1) {
			offered = append(
				offered,
				strings.Join(strings.Fields(strings.Join(command, " ")+" "+match[1]+" "+match[2]), " ")+"\n",
			)
		}
		completions := string(run(t, "", 0, slices.Concat([]string{"__complete"}, command, []string{""})...))
		for line := range strings.Lines(completions) {
			if name, _, described := strings.Cut(
				line,
				"\t",
			); described && name[0] != '-' && name != "help" &&
				name != "completion" {
				visit(append(slices.Clone(command), name)...)
			}
		}
	}
	visit()
	for flag := range strings.Lines(string(released(t, "flags.txt", []byte(strings.Join(offered, ""))))) {
		if !slices.Contains(offered, flag) {
			t.Errorf("gone: %s", flag)
		}
	}
}

// The corpus stays out of the repository, so these catalogs are kept as checksums.
func TestKialiAndSailComeOutAsInTheRelease(t *testing.T) {
	corpus := testenv.Corpus(t)
	for name, sources := range map[string]string{
		"kiali-2024": "--bundles @/kiali/bundles --import @/kiali/istio-support.2024.yaml --import @/istio/supportStatus.yml",
		"kiali-2026": "--bundles @/kiali/bundles --import @/kiali/istio-support.2026.yaml --import @/istio/endoflife.md",
		"sail":       "--bundles @/sail/bundles --import @/sail/versions.yaml",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			args := strings.Fields("init --today 2026-12-01 -o matrix.yaml " + sources)
			if *record == "" {
				args = append(args, "--relink") // which gives the matrix that the release wrote
			}
			for i := range args {
				args[i] = strings.Replace(args[i], "@", corpus, 1)
			}
			run(t, dir, 0, args...)
			// That was the release's default, and stating it must keep a catalog as it was.
			matrix := append(read(t, dir, "matrix.yaml"), "jumps: any\n"...)
			if err := os.WriteFile(filepath.Join(dir, "matrix.yaml"), matrix, 0o600); err != nil {
				t.Fatal(err)
			}
			var sums []byte
			for _, form := range []string{"csv", "object"} {
				run(t, dir, 0, "generate", "matrix.yaml", "--metadata", form, "-o", form)
				files, _ := filepath.Glob(filepath.Join(dir, form, "*", "catalog.yaml"))
				sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(read(t, files[0])), form)
			}
			if want := released(t, name+".sha256", sums); !bytes.Equal(sums, want) {
				t.Errorf("got\n%swant\n%s", sums, want)
			}
		})
	}
}

func TestKialiHasTheSameChannelsUnderAnotherAxisName(t *testing.T) {
	corpus, dir := testenv.Corpus(t), t.TempDir()
	text := run(t, dir, 0, "init", "--relink", "-o", "-", "--today", "2026-12-01", "--bundles", corpus+"/kiali/bundles",
		"--import", corpus+"/kiali/istio-support.2026.yaml", "--import", corpus+"/istio/endoflife.md")
	rename := strings.NewReplacer("{istio:", "{mesh:", "-istio-", "-mesh-", "{istio}", "{mesh}")
	channels := map[string]string{}
	for name, matrix := range map[string]string{"istio": string(text), "mesh": rename.Replace(string(text)) + "axes: [mesh]\n"} {
		path := filepath.Join(dir, "compat", name+".yaml")
		if err := errors.Join(
			os.MkdirAll(filepath.Dir(path), 0o750),
			os.WriteFile(path, []byte(matrix), 0o600),
		); err != nil {
			t.Fatal(err)
		}
		run(t, dir, 0, "generate", path, "-o", name)
		var documents []string
		for document := range strings.SplitSeq(string(read(t, dir, name, "kiali", "catalog.yaml")), "---\n") {
			if strings.HasSuffix(document, "\nschema: olm.channel\n") {
				documents = append(documents, rename.Replace(document))
			}
		}
		channels[name] = strings.Join(documents, "")
	}
	if channels["istio"] != channels["mesh"] || strings.Count(channels["mesh"], "name: stable-mesh-") < 10 {
		t.Errorf("the channels differ:\n%s\n%s", channels["istio"], channels["mesh"])
	}
}
