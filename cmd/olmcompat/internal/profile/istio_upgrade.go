package profile

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
)

// nodeAgents holds each of Sail's kinds that runs once on a
// node, whatever the number of revisions. Such an agent of Istio 1.x works
// with a control plane of 1.x or 1.x+1, and with no other.
var nodeAgents = map[string]struct {
	turn      int
	daemonSet string
}{"IstioCNI": {1, "istio-cni-node"}, "ZTunnel": {2, "ztunnel"}}

// AgentLag is the number of lines by which a node agent may trail the control plane. It may never lead.
const AgentLag = 1

const (
	restartWorkloads = "Restart the workloads and gateways, so that their proxies are upgraded too."
	leaveRevision    = "Move every workload, gateway and revision tag to the new revision, and restart the workloads. Point any ztunnel at it too, without changing its version."
)

func moveWorkloads(revisions bool) kubectl.Task {
	if revisions {
		return kubectl.Task{Text: leaveRevision + " Go on only when the old revision is gone."}
	}
	return kubectl.Task{Text: restartWorkloads}
}

// Prepare returns the checks that come before the first change of stream in a
// resource of that API group. agents are the kinds of its node agents.
func Prepare(resource kubectl.Object, group, strategy string, agents []string) []kubectl.Task {
	if group != sailGroup {
		return nil
	}
	tasks := []kubectl.Task{
		kubectl.Do(
			fmt.Sprintf(
				"Check that the update strategy is %s, and that one revision runs. If the first fails, run plan with the other --strategy; if the second, finish the last upgrade.",
				strategy,
			),
			resource.Require(".spec.updateStrategy.type", strategy),
			resource.Require(".status.revisions.total", "1"),
		),
	}
	if len(agents) == 0 {
		return tasks
	}
	resources := []string{sailResource("Istio")}
	for _, kind := range agents {
		resources = append(resources, sailResource(kind))
	}
	return append(tasks, kubectl.Do(
		fmt.Sprintf(
			"Check that any %s has the control plane's version, and if not give it that first: it may be one minor behind, so an upgrade would leave it too far back. "+
				"If this lists another Istio, take that through each upgrade too before you change them.",
			strings.Join(agents, " or "),
		),
		kubectl.In(
			"",
			"get",
			strings.Join(resources, ","),
			"-o",
			"custom-columns=KIND:.kind,NAME:.metadata.name,VERSION:.spec.version",
		),
	))
}

func sailResource(kind string) string { return strings.ToLower(kind) + "." + sailGroup }

func settleSail(istio kubectl.Object, revisions bool) []kubectl.Task {
	// Ready is still true of the old version until the operator has seen the change, and while its pods are replaced.
	revision := `"` + sailResource("IstioRevision") + `/$(` + istio.Get("{.status.activeRevisionName}") + `)"`
	ready := kubectl.Do(
		"Wait until the new control plane is ready.",
		kubectl.AwaitObserved(textutil.ShellCommand(istio.Name)),
		kubectl.AwaitObserved(revision),
		kubectl.AwaitRollout(
			istio.Value(".spec.namespace"),
			"deployment",
			"-l",
			"app=istiod",
		),
		istio.AwaitCondition("Ready"),
	)
	if !revisions {
		return []kubectl.Task{ready, {Text: restartWorkloads}}
	}
	return []kubectl.Task{
		ready,
		kubectl.Do(
			leaveRevision+" This lists what is still in use.",
			kubectl.In("", "get", "istiorevisions."+sailGroup),
		),
		kubectl.Do(
			"Wait until the old revision is gone: the operator must support it until then.",
			istio.Await(".status.revisions.total", "1"),
		),
	}
}

// AwaitAgent returns the commands that wait until every node runs what a node agent's resource now asks for.
func AwaitAgent(kind string) []string {
	return []string{
		kubectl.ForEach("", sailResource(kind), kubectl.AwaitObserved(kubectl.Each)),
		kubectl.ForEach(
			"",
			sailResource(kind),
			kubectl.AwaitRollout(
				kubectl.ValueOf(kubectl.Each, ".spec.namespace"),
				"daemonset/"+nodeAgents[kind].daemonSet,
			),
		),
	}
}

// upgradeIstio is for an Istio that something else installed, with settings that we cannot know.
func upgradeIstio(u Upgrade) []kubectl.Task {
	istiod := kubectl.In("", "get", "deployments", "--all-namespaces", "-l", "app=istiod", "-o", "wide")
	const how = "with the tool and settings that installed it (istioctl, Helm or the Sail operator)"
	var tasks []kubectl.Task
	if u.To.Minor().Minor > u.From.Minor().Minor+AgentLag {
		tasks = append(
			tasks,
			kubectl.Do(
				"This step skips a minor, which Istio's CNI agent and ztunnel cannot. If this lists istio-cni-node or ztunnel, stop, and go one minor at a time, as the InPlace strategy does.",
				kubectl.In("", "get", "daemonsets", "--all-namespaces"),
			),
		)
	}
	if u.Revisions {
		tasks = append(
			tasks,
			kubectl.Task{Text: fmt.Sprintf("Install the control plane of Istio %s as a new revision, %s.", u.To, how)},
			kubectl.Task{Text: leaveRevision},
			kubectl.Do(
				fmt.Sprintf(
					"Remove the revision of %s. Go on only when this no longer lists it: the operator must support both until then.",
					u.From,
				),
				istiod,
			),
		)
	} else {
		tasks = append(
			tasks,
			kubectl.Do(
				fmt.Sprintf(
					"Upgrade Istio's control plane %s. Wait until istiod is ready and its image is of %s.",
					how,
					u.To,
				),
				istiod,
			),
			kubectl.Task{Text: restartWorkloads},
		)
	}
	return append(
		tasks,
		kubectl.Task{
			Text: fmt.Sprintf("Only then upgrade the CNI agent and after it ztunnel, if you run them, to %s.", u.To),
		},
	)
}
