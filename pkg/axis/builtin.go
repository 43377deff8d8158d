package axis

import "cmp"

// Istio is the operand of a matrix that declares no axes.
const Istio = "istio"

// The names of the platforms, which a matrix need not declare.
const (
	Kubernetes = "kubernetes"
	OpenShift  = "openshift"
)

// Platforms returns the Kubernetes and OpenShift axes, in that order.
func Platforms() []Axis { return []Axis{Builtin(Kubernetes), Builtin(OpenShift)} }

// IsPlatform reports whether the named axis is Kubernetes or OpenShift.
func IsPlatform(name string) bool { return name == Kubernetes || name == OpenShift }

// Builtin returns the named axis with the default settings.
func Builtin(name string) Axis {
	return Axis{Name: name, Title: cmp.Or(builtinTitles[name], name), By: Minor, Step: 1}
}

var builtinTitles = map[string]string{Istio: "Istio", Kubernetes: "Kubernetes", OpenShift: "OpenShift"}

// ExampleLine returns a version of the axis to show in a hint or a template.
func (a Axis) ExampleLine() string {
	switch {
	case a.Name == Istio:
		return "1.30"
	case a.By == Major:
		return "1"
	}
	return "1.0"
}
