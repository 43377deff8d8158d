package plan

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Note is something that a plan tells its reader. Its type is its kind, and its fields are its
// values. String words it for the plan command, and so may name that command's flags. An output
// that has no flags, such as the support page, switches on the type and uses its own words.
//
// Every kind is comparable, so a Note can be a map key.
type Note interface {
	fmt.Stringer
}

// Text is a note that reads the same in every output.
type Text string

func (t Text) String() string { return string(t) }

func textf(format string, args ...any) Note { return Text(fmt.Sprintf(format, args...)) }

// AssumedStream says which stream the plan starts from, when the request did not name one.
type AssumedStream struct{ Field, Stream string }

func (n AssumedStream) String() string {
	return fmt.Sprintf("Assumed that %s is %s. If not, run plan with --version.", n.Field, n.Stream)
}

// AssumedUnset says that the plan takes the field that picks the stream to be unset.
type AssumedUnset struct{ Field string }

func (n AssumedUnset) String() string {
	return "Assumed that " + n.Field + " is unset, and so follows the operator. If not, run plan with --version."
}

// AxisLeftOut says that the matrix limits an axis for which the request gave no version.
type AxisLeftOut struct{ Axis axis.Axis }

func (n AxisLeftOut) String() string {
	const format = "The matrix limits %s too, which this plan leaves out. To respect that, run plan with %s."
	return fmt.Sprintf(format, n.Axis.Title, profile.Of(n.Axis).Flag)
}

// NewerVersionHelps says that the goal could be reached if another axis were upgraded too.
type NewerVersionHelps struct{ Axis axis.Axis }

func (n NewerVersionHelps) String() string {
	const format = "A newer %s would help. To upgrade it on the way, run plan with --to %s=VERSION too."
	return fmt.Sprintf(format, n.Axis.Title, n.Axis.Name)
}

// NextUpgradeRefused warns that OLM will refuse the first upgrade that it tries after the plan.
type NextUpgradeRefused struct {
	OLM        graph.OLM
	To, Reason string
}

func (n NextUpgradeRefused) String() string {
	const format = "OLM %s will refuse the next upgrade there, to %s, and stay: %s. olmcompat check then says how to go on."
	return fmt.Sprintf(format, n.OLM, n.To, n.Reason)
}

// CheckInstalled asks the reader to confirm the bundle and channel from which the plan starts.
type CheckInstalled struct {
	OLM             graph.OLM
	Bundle, Channel string
}

func (n CheckInstalled) String() string {
	flags := "--name and --namespace name another Subscription"
	if n.OLM == graph.V1 {
		flags = "--name names another ClusterExtension"
	}
	return fmt.Sprintf("Check that this prints %s and %s (%s).", n.Bundle, n.Channel, flags)
}

// CheckUnset asks the reader to confirm that the field that picks the stream is unset.
type CheckUnset struct{ Field string }

func (n CheckUnset) String() string {
	const format = "Check that this prints nothing, or default. " +
		"If %s has another value, run plan with that as --version."
	return fmt.Sprintf(format, n.Field)
}

// CheckStrategy asks the reader to confirm that the operand is set to the plan's update strategy.
type CheckStrategy struct {
	Strategy Strategy
	// text is the command's wording, which comes from the operand's profile.
	text string
}

func (n CheckStrategy) String() string { return n.text }

// ChangeResource asks the reader to change the custom resource that picks the stream.
type ChangeResource struct{ Kind string }

func (n ChangeResource) String() string {
	return "Change the " + n.Kind + " resource (--resource names another)."
}

// NotSafe gives a reason why a step, or staying in the plan's last state, is not safe or not known to be.
type NotSafe struct {
	// Subject names the step, or is [lastStateSubject].
	Subject string
	Answer  upgrade.Answer
	Reason  string
}

// lastStateSubject is the subject of a [NotSafe] that is about no step.
const lastStateSubject = "The plan's last state"

func (n NotSafe) String() string {
	return fmt.Sprintf("%s is %s: %s.", n.Subject, describeAnswer(n.Answer), n.Reason)
}

// UnavoidableRefusal says that the plan has an upgrade which OLM refuses.
type UnavoidableRefusal struct {
	OLM      graph.OLM
	From, To string
}

func (n UnavoidableRefusal) String() string {
	return fmt.Sprintf("OLM %s refuses the upgrade from %s to %s, and no route avoids it.", n.OLM, n.From, n.To)
}

// uncheckedNote is for a plan that is safe only as far as could be checked.
const uncheckedNote Text = "The manifests of some releases are not at hand, so it was not checked whether OLM v0 " +
	"accepts every upgrade. If it refuses one, the plan's wait for that release fails."
