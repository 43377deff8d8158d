// Package kubectl builds the kubectl command lines that olmcompat prints for people to run, quoted
// for a POSIX shell. It runs nothing itself.
package kubectl

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Task is something to do or to wait for, with the POSIX shell commands for it.
type Task struct {
	Text     string
	Commands []string
}

// NewTask returns a task with the given instruction and commands.
func NewTask(text string, commands ...string) Task { return Task{text, commands} }

// Timeout is the flag that limits every wait.
const Timeout = "--timeout=10m"

// timeoutMinutes is the time in [Timeout].
const timeoutMinutes = 10

// Command returns a kubectl command with the given arguments. If the namespace is "", it names none.
func Command(namespace string, words ...string) string {
	if namespace != "" {
		words = append([]string{"-n", namespace}, words...)
	}
	return "kubectl " + textutil.ShellCommand(words...)
}

// Object names an object for kubectl. Name has the form resource/name.
type Object struct{ Namespace, Name string }

// Get returns the command that prints the object through a JSONPath template.
func (o Object) Get(template string) string {
	return Command(o.Namespace, "get", o.Name, "-o", "jsonpath="+template)
}

// Value returns a shell word that expands to the value of one of the object's fields.
func (o Object) Value(field string) string { return `"$(` + o.Get("{"+field+"}") + `)"` }

// Patch returns the command that applies a JSON merge patch to the object.
func (o Object) Patch(merge string) string {
	return Command(o.Namespace, "patch", o.Name, "--type=merge", "-p", merge)
}

// Await returns the command that waits until a field has a value.
func (o Object) Await(field, value string) string { return o.AwaitUpgrades(field, value, 1) }

// AwaitUpgrades is like [Object.Await], with time for several upgrades in a row.
func (o Object) AwaitUpgrades(field, value string, upgrades int) string {
	timeout := fmt.Sprintf("--timeout=%dm", timeoutMinutes*upgrades)
	return Command(o.Namespace, "wait", o.Name, "--for=jsonpath={"+field+"}="+value, timeout)
}

// Require returns a command that fails unless a field already has a value.
func (o Object) Require(field, value string) string {
	return Command(o.Namespace, "wait", o.Name, "--for=jsonpath={"+field+"}="+value, "--timeout=0")
}

// AwaitCondition returns the command that waits until a condition is true.
func (o Object) AwaitCondition(condition string) string {
	return Command(o.Namespace, "wait", o.Name, "--for=condition="+condition, Timeout)
}

// Each is the shell word for the current object in a [ForEach] loop.
const Each = `"$r"`

// ForEach returns a loop that runs a command for each object of a resource. There may be none.
func ForEach(namespace, resource, command string) string {
	return "for r in $(" + Command(namespace, "get", resource, "-o", "name") + "); do " + command + "; done"
}

// ValueOf is like [Object.Value], for a cluster-scoped object that is named by a shell word.
func ValueOf(word, field string) string {
	return `"$(kubectl get ` + word + " " + textutil.ShellCommand("-o", "jsonpath={"+field+"}") + `)"`
}

// AwaitObserved returns the command that waits until a controller has seen the latest change to a
// cluster-scoped object, which is named by a shell word.
func AwaitObserved(word string) string {
	flags := textutil.ShellCommand(Timeout, "--for=jsonpath={.status.observedGeneration}=")
	return "kubectl wait " + word + " " + flags + ValueOf(word, ".metadata.generation")
}

// AwaitRollout returns the command that waits until workloads have replaced all their pods.
// The namespace is a shell word.
func AwaitRollout(namespace string, workloads ...string) string {
	return "kubectl -n " + namespace + " rollout status " + textutil.ShellCommand(append(workloads, Timeout)...)
}

// NestedJSON wraps JSON in an object for each key, outermost first.
func NestedJSON(value string, keys ...string) string {
	for _, key := range slices.Backward(keys) {
		value = "{" + JSONString(key) + ":" + value + "}"
	}
	return value
}

// JSONString returns the text as a JSON string.
func JSONString(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
