package selector

import (
	"fmt"
	"strings"
)

// UnknownError reports a value that is not a stream, or not one for this kind.
type UnknownError struct {
	Version string
	// Kind is set if other kinds accept the value.
	Kind string
	// Near is the value that was probably meant, if any is close.
	Near string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *UnknownError) Error() string {
	message := fmt.Sprintf("version %q is unknown", e.Version)
	if e.Kind != "" {
		message = fmt.Sprintf("%s does not accept version %q", e.Kind, e.Version)
	}
	if e.Near != "" {
		return fmt.Sprintf("%s; did you mean %q?", message, e.Near)
	}
	return message + suggestAlternatives(e.Alternatives, e.operand)
}

// RetiredError reports a value that this release no longer installs. Leave
// what is running as it is: any of the alternatives resolves.
type RetiredError struct {
	Version string
	// Operator is this release.
	Operator string
	Note     string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *RetiredError) Error() string {
	message := fmt.Sprintf("version %q is retired: operator %s does not install it", e.Version, e.Operator)
	if e.Note != "" {
		message += " (" + strings.TrimSuffix(strings.TrimSpace(e.Note), ".") + ")"
	}
	return message + suggestAlternatives(e.Alternatives, e.operand)
}

// IncompatibleError reports a stream that does not work with the operand that runs.
type IncompatibleError struct {
	// Version is the stream's name. Istio is the operand's version, even if the operand is not Istio.
	Version, Istio string
	// Supported is what the stream does work with.
	Supported string
	// Alternatives are the values that would work, best first.
	Alternatives []string

	operand string
}

func (e *IncompatibleError) Error() string {
	message := fmt.Sprintf("version %q does not work with %s %s", e.Version, title(e.operand), e.Istio)
	if e.Supported != "" {
		message += " (it needs " + e.Supported + ")"
	}
	return message + suggestAlternatives(e.Alternatives, e.operand)
}

// title returns the operand's name for a message. It is empty in an error that
// was constructed outside this package, and then Istio is assumed.
func title(operand string) string {
	if operand == "" {
		return istio.Title
	}
	return operand
}

// suggestAlternatives ends an error message. It lists only a few names, so that the message fits a status condition.
func suggestAlternatives(alternatives []string, operand string) string {
	const most = 6
	switch n := len(alternatives); {
	case n == 0:
		return "; no version in this operator release fits, so change " + title(operand) + " or the operator"
	case n == 1:
		return "; use " + alternatives[0]
	case n > most:
		return fmt.Sprintf("; use %s or one of %d more", strings.Join(alternatives[:most-1], ", "), n-most+1)
	default:
		return "; use " + strings.Join(alternatives[:n-1], ", ") + " or " + alternatives[n-1]
	}
}
