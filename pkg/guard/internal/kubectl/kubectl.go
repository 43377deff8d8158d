// Code generated from the root module by go generate. DO NOT EDIT.

package kubectl

import "github.com/olmcompat/olmcompat/pkg/guard/internal/escape"

type Task struct {
	Text     string
	Commands []string
}

func Do(text string, commands ...string) Task { return Task{text, commands} }

func In(namespace string, words ...string) string {
	if namespace != "" {
		words = append([]string{"-n", namespace}, words...)
	}
	return "kubectl " + escape.Command(words...)
}

type Object struct{ Namespace, Name string }

func (o Object) Get(template string) string {
	return In(o.Namespace, "get", o.Name, "-o", "jsonpath="+template)
}

func (o Object) Patch(merge string) string {
	return In(o.Namespace, "patch", o.Name, "--type=merge", "-p", merge)
}
