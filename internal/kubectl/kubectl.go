// Package kubectl writes the commands of a runbook.
package kubectl

import (
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Task is something to do or to wait for, with the POSIX shell commands for it.
type Task struct {
	Text     string
	Commands []string
}

// Do returns a task.
func Do(text string, commands ...string) Task { return Task{text, commands} }

// Timeout ends a wait.
const Timeout = "--timeout=10m"

// In is kubectl in a namespace, or with "" in none.
func In(namespace string, words ...string) string {
	if namespace != "" {
		words = append([]string{"-n", namespace}, words...)
	}
	return "kubectl " + textutil.ShellCommand(words...)
}

// Object is something in a cluster that kubectl can name.
type Object struct{ Namespace, Name string }

// Get prints a JSONPath template.
func (o Object) Get(template string) string {
	return In(o.Namespace, "get", o.Name, "-o", "jsonpath="+template)
}

// Value is a shell word for one of the object's fields.
func (o Object) Value(field string) string { return `"$(` + o.Get("{"+field+"}") + `)"` }

// Patch merges JSON into the object.
func (o Object) Patch(merge string) string {
	return In(o.Namespace, "patch", o.Name, "--type=merge", "-p", merge)
}

// Await waits until a field has a value.
func (o Object) Await(field, value string) string {
	return In(o.Namespace, "wait", o.Name, "--for=jsonpath={"+field+"}="+value, Timeout)
}

// Require fails unless a field has a value now.
func (o Object) Require(field, value string) string {
	return In(o.Namespace, "wait", o.Name, "--for=jsonpath={"+field+"}="+value, "--timeout=0")
}

// AwaitCondition waits until a condition is true.
func (o Object) AwaitCondition(condition string) string {
	return In(o.Namespace, "wait", o.Name, "--for=condition="+condition, Timeout)
}

// Each is the shell word for the object that [ForEach] is at.
const Each = `"$r"`

// ForEach runs a command for each object of a resource, of which there may be none.
func ForEach(namespace, resource, command string) string {
	return "for r in $(" + In(namespace, "get", resource, "-o", "name") + "); do " + command + "; done"
}

// ValueOf is [Object.Value] for an object of no namespace that a shell word names.
func ValueOf(word, field string) string {
	return `"$(kubectl get ` + word + " " + textutil.ShellCommand("-o", "jsonpath={"+field+"}") + `)"`
}

// AwaitObserved waits until the controller of such an object has seen its last change.
func AwaitObserved(word string) string {
	return "kubectl wait " + word + " " + textutil.ShellCommand(
		Timeout,
		"--for=jsonpath={.status.observedGeneration}=",
	) + ValueOf(
		word,
		".metadata.generation",
	)
}

// AwaitRollout waits until workloads have replaced all their pods. namespace is a shell word.
func AwaitRollout(namespace string, workloads ...string) string {
	return "kubectl -n " + namespace + " rollout status " + textutil.ShellCommand(append(workloads, Timeout)...)
}

// Nested wraps JSON in an object for each key, outermost first.
func Nested(value string, keys ...string) string {
	for _, key := range slices.Backward(keys) {
		value = "{" + Text(key) + ":" + value + "}"
	}
	return value
}

// Text is a JSON string.
func Text(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
