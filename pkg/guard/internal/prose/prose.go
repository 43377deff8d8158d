// Code generated from the root module by go generate. DO NOT EDIT.

package prose

import "fmt"
import "strings"

const longestList = 16

func List(items []string) string {
	if len(items) > longestList {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longestList-1], ", "), len(items)-longestList+1)
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func A(name string) string {
	if strings.IndexAny(name, "AEIOaeio") == 0 {
		return "an " + name
	}
	return "a " + name
}
