package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice[T]) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(word string) bool { return strings.EqualFold(word, text) })
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(c.allowed[i])
	return nil
}

// choiceFlag adds a flag, with completion, whose default is what value holds.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	words := make([]string, len(allowed))
	for i, word := range allowed {
		words[i] = string(word)
	}
	cmd.Flags().Var(choice[T]{value, words}, name, usage)
	completions := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completions))
}

// variables is a flag of NAME=VALUE. Unlike pflag's own, it leaves commas and quotes alone.
type variables struct{ values *map[string]string }

func (variables) String() string { return "" }
func (variables) Type() string   { return "NAME=VALUE" }

func (v variables) Set(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found || name == "" {
		return errors.New("write NAME=VALUE")
	}
	if *v.values == nil {
		*v.values = map[string]string{}
	}
	(*v.values)[name] = value
	return nil
}

func varFlag(cmd *cobra.Command, values *map[string]string) {
	const usage = "the value of ${NAME} in a bundle template, overriding the matrix's vars; may be repeated"
	cmd.Flags().Var(variables{values}, "var", usage)
}

func requireFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// refuseEmpty refuses flags that were given an empty value. Otherwise an unset variable
// in a script would silently select the flag's default, such as the current cluster.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
