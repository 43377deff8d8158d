package profile

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// IstioNamespace is where the resources of Istio's add-ons tend to be.
const IstioNamespace = "istio-system"

// sailGroup is the API of the Sail operator, which installs Istio.
const sailGroup = "sailoperator.io"

var sailKinds = []string{"IstioRevision", "Istio"}

func (p *Profile) forIstio() {
	p.Flag = "--istio"
	p.Revisions, p.Namespace, p.Resource = true, IstioNamespace, "default"
	p.find, p.upgrade = findIstio, upgradeIstio
}

// IfIstio returns the value for a field that was released with Istio in its
// name, which stays empty for any other operand.
func IfIstio[T any](a axis.Axis, value T) (field T) {
	if a.Name == axis.Istio {
		return value
	}
	return field
}

// API is what is known of a kind of custom resource.
type API struct {
	ClusterScoped bool
	// Main is the kind that users edit first, and Derived one that the operator makes itself.
	Main, Derived bool
	// AgentTurn orders, from 1, the kinds that run on each node and are upgraded after the main one.
	AgentTurn int
	// Operand is the axis whose own resource it is, and Installer says that it makes the operator install that.
	Operand   string
	Installer bool
}

// APIOf describes a kind. It is the zero value for all but those of Istio and Sail.
func APIOf(group, kind string) API {
	switch {
	case group == sailGroup:
		return API{
			ClusterScoped: true,
			Main:          kind == "Istio",
			Derived:       kind == "IstioRevision",
			AgentTurn:     nodeAgents[kind].turn,
			Operand:       axis.Istio,
			Installer:     true,
		}
	case strings.HasSuffix("."+group, ".istio.io"):
		return API{Operand: axis.Istio}
	}
	return API{Main: kind == "Istio"}
}
