package profile

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// IstioNamespace is the usual namespace for the resources of Istio's add-ons.
const IstioNamespace = "istio-system"

// sailGroup is the API group of the Sail operator, which installs Istio.
const sailGroup = "sailoperator.io"

// API describes a kind of custom resource.
type API struct {
	ClusterScoped bool
	// Main is true of the kind that users edit first.
	Main bool
	// Derived is true of a kind that the operator creates itself.
	Derived bool
	// AgentOrder is the place of a node agent in the order of upgrades after the main kind, from 1.
	// It is 0 for other kinds.
	AgentOrder int
	// Operand names the axis that the kind belongs to.
	Operand string
	// Installer is true if a resource of the kind makes its operator install the operand.
	Installer bool
}

// APIOf describes a kind. It knows only the kinds of Istio and Sail.
func APIOf(group, kind string) API {
	switch {
	case group == sailGroup:
		return API{
			ClusterScoped: true,
			Main:          kind == "Istio",
			Derived:       kind == "IstioRevision",
			AgentOrder:    nodeAgents[kind].upgradeOrder,
			Operand:       axis.Istio,
			Installer:     true,
		}
	case strings.HasSuffix("."+group, ".istio.io"):
		return API{Operand: axis.Istio}
	}
	return API{Main: kind == "Istio"}
}
