package profile

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
)

// Istio is the operand of a matrix that declares no axes.
const Istio = "istio"

// IstioNamespace is where the resources of Istio's add-ons tend to be.
const IstioNamespace = "istio-system"

// sailGroup is the API of the Sail operator, which installs Istio.
const sailGroup = "sailoperator.io"

var sailKinds = []string{"IstioRevision", "Istio"}

func (p *Profile) forIstio() {
	p.Unsupported, p.Gap, p.Flag, p.Example = rulename.IstioUnsupported, rulename.IstioGap, "--istio", "1.30"
	p.Revisions, p.Namespace, p.Resource = true, IstioNamespace, "default"
	p.installers, p.kinds = []string{"sailoperator", "servicemeshoperator3"}, sailKinds
	p.find, p.upgrade = findIstio, upgradeIstio
}

// IfIstio returns the value for a field that was released with Istio in its
// name, which stays empty for any other operand.
func IfIstio[T any](a axis.Axis, value T) (field T) {
	if a.Name == Istio {
		return value
	}
	return field
}

// API is what is known of a kind of custom resource.
type API struct {
	ClusterScoped bool
	// Main is the kind that users edit first, and Derived one that the operator makes itself.
	Main, Derived bool
	// Operand is the axis whose own resource it is, and Installer says that it makes the operator install that.
	Operand   string
	Installer bool
}

// APIOf describes a kind. It is the zero value for all but those of Istio and Sail.
func APIOf(group, kind string) API {
	switch {
	case group == sailGroup:
		return API{ClusterScoped: true, Main: kind == "Istio", Derived: kind == "IstioRevision", Operand: Istio, Installer: true}
	case strings.HasSuffix("."+group, ".istio.io"):
		return API{Operand: Istio}
	}
	return API{Main: kind == "Istio"}
}

const (
	restartWorkloads = "Restart the workloads and gateways, so that their proxies are upgraded too."
	leaveRevision    = "Move every workload and revision tag to the new revision, and restart the workloads."
)

func moveWorkloads(revisions bool) kubectl.Task {
	if revisions {
		return kubectl.Task{Text: leaveRevision + " Go on only when the old revision is gone."}
	}
	return kubectl.Task{Text: restartWorkloads}
}

func settleSail(istio kubectl.Object, revisions bool) []kubectl.Task {
	// Ready is still true of the old version until the operator has seen the change.
	seen := kubectl.In("", "wait", istio.Name, kubectl.Timeout, "--for=jsonpath={.status.observedGeneration}=") + istio.Value(".metadata.generation")
	ready := kubectl.Do("Wait until the control plane is ready.", seen, istio.AwaitCondition("Ready"))
	if !revisions {
		return []kubectl.Task{ready, {Text: restartWorkloads}}
	}
	return []kubectl.Task{
		ready,
		kubectl.Do(leaveRevision+" This lists what is still in use.", kubectl.In("", "get", "istiorevisions."+sailGroup)),
		kubectl.Do("Wait until the old revision is gone: the operator must support it until then.", istio.Await(".status.revisions.total", "1")),
	}
}

// upgradeIstio is for an Istio that something else installed, with settings that we cannot know.
func upgradeIstio(from, to string, revisions bool) []kubectl.Task {
	istiod := kubectl.In("", "get", "deployments", "--all-namespaces", "-l", "app=istiod", "-o", "wide")
	const how = "with the tool and settings that installed it (istioctl, Helm or the Sail operator)"
	if !revisions {
		return []kubectl.Task{
			kubectl.Do(fmt.Sprintf("Upgrade Istio %s. Wait until istiod is ready and its image is of %s.", how, to), istiod),
			{Text: restartWorkloads},
		}
	}
	return []kubectl.Task{
		{Text: fmt.Sprintf("Install Istio %s as a new revision, %s.", to, how)},
		{Text: leaveRevision},
		kubectl.Do(fmt.Sprintf("Remove the revision of %s. Go on only when this no longer lists it: the operator must support both until then.", from), istiod),
	}
}
