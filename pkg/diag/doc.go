// Package diag describes problems in a user's files, and prints them.
//
// A [Finding] says what is wrong, where, and how to fix it. It has a rule name,
// such as "multiple-heads", by which users look it up in the manual and waive it.
//
// Findings are data, not errors. A check that finds ten problems has succeeded,
// and returns ten findings. A function returns an error only if it could not do
// its job. That is an [InputError] if the input cannot be read, or a [RefusedError]
// if the input is readable but the result would be unsafe. Both carry findings,
// which [FindingsOf] extracts.
//
// [WriteText] prints findings for people, and [WriteJSON] for programs.
// [WriteGitHub] and [WriteSARIF] make them appear on a pull request.
package diag
