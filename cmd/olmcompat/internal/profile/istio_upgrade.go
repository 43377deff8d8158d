package profile

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
)

// nodeAgents holds the kinds of Sail that run once on each node, however many revisions there are.
// A node agent of Istio 1.x works only with a control plane of 1.x or 1.x+1.
var nodeAgents = map[string]struct {
	upgradeOrder int
	daemonSet    string
}{
	"IstioCNI": {1, "istio-cni-node"},
	"ZTunnel":  {2, "ztunnel"},
}

// MaxAgentLag is how many minor versions a node agent may be behind the control plane. It may never be ahead.
const MaxAgentLag = 1

const (
	restartWorkloads = "Restart the workloads and gateways, so that their proxies are upgraded too."
	leaveRevision    = "Move every workload, gateway and revision tag to the new revision, " +
		"and restart the workloads. Point any ztunnel at it too, without changing its version."
)

// moveWorkloads returns the task that puts the workloads on the new control plane.
func moveWorkloads(revisions bool) kubectl.Task {
	if revisions {
		return kubectl.NewTask(leaveRevision + " Go on only when the old revision is gone.")
	}
	return kubectl.NewTask(restartWorkloads)
}

// ChecksBeforeStreamChange returns the checks to make before the stream of a resource in the given API group is first
// changed. The agents are the kinds of its node agents. Only Sail's resources need any checks.
func ChecksBeforeStreamChange(resource kubectl.Object, group, strategy string, agents []string) []kubectl.Task {
	if group != sailGroup {
		return nil
	}
	checkStrategy := kubectl.NewTask(
		"Check that the update strategy is "+strategy+", and that one revision runs. "+
			"If the first fails, run plan with the other --strategy; if the second, finish the last upgrade.",
		resource.Require(".spec.updateStrategy.type", strategy),
		resource.Require(".status.revisions.total", "1"),
	)
	if len(agents) == 0 {
		return []kubectl.Task{checkStrategy}
	}
	resources := []string{sailResource("Istio")}
	for _, kind := range agents {
		resources = append(resources, sailResource(kind))
	}
	const columns = "custom-columns=KIND:.kind,NAME:.metadata.name,VERSION:.spec.version"
	checkAgents := kubectl.NewTask(
		"Check that any "+strings.Join(agents, " or ")+" has the control plane's version, "+
			"and if not give it that first: it may be one minor behind, so an upgrade would leave it too far back. "+
			"If this lists another Istio, take that through each upgrade too before you change them.",
		kubectl.Command("", "get", strings.Join(resources, ","), "-o", columns),
	)
	return []kubectl.Task{checkStrategy, checkAgents}
}

// sailResource returns the name by which kubectl knows one of Sail's kinds.
func sailResource(kind string) string { return strings.ToLower(kind) + "." + sailGroup }

// awaitSail returns the tasks that wait until Sail has carried out a change to an Istio resource.
func awaitSail(istio kubectl.Object, revisions bool) []kubectl.Task {
	// The Ready condition alone is not enough. It stays true for the old version until the operator
	// has seen the change, and while the pods are being replaced.
	activeRevision := `"` + sailResource("IstioRevision") + `/$(` + istio.Get("{.status.activeRevisionName}") + `)"`
	ready := kubectl.NewTask(
		"Wait until the new control plane is ready.",
		kubectl.AwaitObserved(textutil.ShellCommand(istio.Name)),
		kubectl.AwaitObserved(activeRevision),
		kubectl.AwaitRollout(istio.Value(".spec.namespace"), "deployment", "-l", "app=istiod"),
		istio.AwaitCondition("Ready"),
	)
	if !revisions {
		return []kubectl.Task{ready, kubectl.NewTask(restartWorkloads)}
	}
	listRevisions := kubectl.Command("", "get", "istiorevisions."+sailGroup)
	return []kubectl.Task{
		ready,
		kubectl.NewTask(leaveRevision+" This lists what is still in use.", listRevisions),
		kubectl.NewTask(
			"Wait until the old revision is gone: the operator must support it until then.",
			istio.Await(".status.revisions.total", "1"),
		),
	}
}

// AwaitAgent returns the commands that wait until every node runs the version that a node agent's resource asks for.
func AwaitAgent(kind string) []string {
	namespace := kubectl.ValueOf(kubectl.Each, ".spec.namespace")
	daemonSet := "daemonset/" + nodeAgents[kind].daemonSet
	return []string{
		kubectl.ForEach("", sailResource(kind), kubectl.AwaitObserved(kubectl.Each)),
		kubectl.ForEach("", sailResource(kind), kubectl.AwaitRollout(namespace, daemonSet)),
	}
}

// upgradeIstio returns the tasks for an Istio that the operator did not install. They cannot give the
// commands that upgrade it, because its tool and settings are unknown.
func upgradeIstio(u Upgrade) []kubectl.Task {
	const how = "with the tool and settings that installed it (istioctl, Helm or the Sail operator)"
	listIstiod := kubectl.Command("", "get", "deployments", "--all-namespaces", "-l", "app=istiod", "-o", "wide")
	var tasks []kubectl.Task
	if u.To.Minor().Minor > u.From.Minor().Minor+MaxAgentLag {
		const warning = "This step skips a minor, which Istio's CNI agent and ztunnel cannot. " +
			"If this lists istio-cni-node or ztunnel, stop, and go one minor at a time, as the InPlace strategy does."
		tasks = append(tasks, kubectl.NewTask(warning, kubectl.Command("", "get", "daemonsets", "--all-namespaces")))
	}
	if u.Revisions {
		install := fmt.Sprintf("Install the control plane of Istio %s as a new revision, %s.", u.To, how)
		remove := fmt.Sprintf("Remove the revision of %s. ", u.From) +
			"Go on only when this no longer lists it: the operator must support both until then."
		tasks = append(
			tasks,
			kubectl.NewTask(install),
			kubectl.NewTask(leaveRevision),
			kubectl.NewTask(remove, listIstiod),
		)
	} else {
		upgrade := fmt.Sprintf("Upgrade Istio's control plane %s. ", how) +
			fmt.Sprintf("Wait until istiod is ready and its image is of %s.", u.To)
		tasks = append(tasks, kubectl.NewTask(upgrade, listIstiod), kubectl.NewTask(restartWorkloads))
	}
	agents := fmt.Sprintf("Only then upgrade the CNI agent and after it ztunnel, if you run them, to %s.", u.To)
	return append(tasks, kubectl.NewTask(agents))
}
