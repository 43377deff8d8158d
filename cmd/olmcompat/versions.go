package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// versionsFlag is a flag of NAME=VERSION that may be repeated. It holds the versions by axis.
type versionsFlag struct {
	values *map[string][]string
}

func (f versionsFlag) String() string { return "" }
func (f versionsFlag) Type() string   { return "NAME=VERSION" }

func (f versionsFlag) Set(text string) error {
	name := ""
	// After a comma comes another pair, or one more version of the same axis.
	for part := range strings.SplitSeq(text, ",") {
		if named, value, isPair := strings.Cut(part, "="); isPair && !strings.ContainsAny(named, "<>") && named != "" {
			name, part = strings.ToLower(strings.TrimSpace(named)), value
		}
		if part = strings.TrimSpace(part); name == "" || part == "" {
			return errors.New("write a name and a version, as in kubernetes=1.33")
		}
		if *f.values == nil {
			*f.values = map[string][]string{}
		}
		(*f.values)[name] = append((*f.values)[name], part)
	}
	return nil
}

func versionsVar(cmd *cobra.Command, values *map[string][]string, name, usage string) {
	cmd.Flags().Var(versionsFlag{values}, name, usage)
}

// single returns the one version that a flag gives each axis, and refuses several.
func single(flag string, values map[string][]string) (map[string]string, error) {
	one := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(slices.Compact(slices.Clone(values[name]))) > 1 {
			given := strings.Join(values[name], " and ")
			return nil, fmt.Errorf("--%s takes one version of %s, not %s", flag, name, given)
		}
		one[name] = values[name][0]
	}
	return one, nil
}
