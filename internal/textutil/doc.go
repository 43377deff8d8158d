// Package textutil reads and writes text for people: lists and counts in English,
// "did you mean" suggestions, dates as people type them, and unified diffs.
//
// It also escapes users' text, so that it stays text in a terminal, in Markdown,
// in a shell command and in YAML.
package textutil
