// Code generated from the root module by go generate. DO NOT EDIT.

package olmobject

import "github.com/olmcompat/olmcompat/pkg/guard/internal/kubectl"

func Override(namespace, csv string) string {
	const overrides = `{"spec":{"overrides":[{"type":"Upgradeable","status":"True","reason":"Overridden","message":"by hand"}]}}`
	return kubectl.Object{Namespace: namespace, Name: "operatorcondition/" + csv}.Patch(overrides)
}
