package plan

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// olmDriver writes the tasks that differ between OLM v0 and v1.
type olmDriver interface {
	// object names the Subscription or ClusterExtension.
	object() kubectl.Object
	// inspect checks that the cluster is in the state in which the plan starts.
	inspect(start State) Task
	// hold stops OLM from upgrading the operator by itself.
	hold(start State) Task
	// switchChannel changes the channel. next is the release that the plan then upgrades to in the
	// same catalog, or nil if there is none.
	switchChannel(before State, channel string, next *graph.Release) []Task
	// upgrade upgrades the operator and waits for it. mayBeStale is true if a pending upgrade may
	// date from before the runbook was started.
	upgrade(from, to graph.Release, mayBeStale bool) []Task
	// upgradeWithoutEdge is like upgrade, for a release in a channel that has no edge from the installed one.
	upgradeWithoutEdge(from, to graph.Release, channel string) []Task
	// awaitRelease waits until OLM has made some upgrades, which end at a release.
	awaitRelease(to graph.Release, upgrades int) Task
	// follow undoes hold, and leaves OLM to follow a channel. Its instruction goes after intro.
	follow(intro, channel string, end State) Task
}

// subscription drives OLM v0, by approving one InstallPlan at a time.
type subscription struct{ Cluster }

func (s subscription) object() kubectl.Object { return olmobject.SubscriptionAt(s.Namespace, s.Name) }

func (s subscription) inspect(start State) Task {
	return Task{
		Instruction: CheckInstalled{OLM: graph.V0, Bundle: start.release.Name, Channel: start.Channel},
		Commands:    []string{s.object().Get(`{.status.installedCSV} {.spec.channel}{"\n"}`)},
	}
}

func (s subscription) hold(State) Task {
	const text = "Turn on manual approval. An InstallPlan covers every operator in its namespace, " +
		"so this holds their upgrades too."
	return newTask(text, s.object().Patch(specPatch(`"installPlanApproval":"Manual"`)))
}

func (s subscription) switchChannel(before State, channel string, next *graph.Release) []Task {
	patch := s.object().Patch(specPatch(`"channel":` + kubectl.JSONString(channel)))
	if next == nil {
		const text = "Change the channel, and delete the Subscription's InstallPlan if that still waits."
		return []Task{newTask(text, s.patchAndResolve(before, patch)...)}
	}
	return []Task{
		newTask("Change the channel.", patch),
		s.deleteStaleInstallPlan("An InstallPlan left pending from the old channel is stale.", *next),
	}
}

// findInstallPlan starts a command line. It sets the shell variable "plan" to the InstallPlan that the
// Subscription refers to. A runbook touches no other, since the namespace may hold those of other operators.
func (s subscription) findInstallPlan() string {
	return "plan=" + s.object().Value(".status.installPlanRef.name") + " && "
}

// onInstallPlan returns a kubectl command on the InstallPlan that findInstallPlan has found.
func (s subscription) onInstallPlan(verb string, flags ...string) string {
	command := kubectl.Command(s.Namespace, verb, "installplan") + ` "$plan" ` + textutil.ShellCommand(flags...)
	return strings.TrimSpace(command)
}

// patchAndResolve returns the commands that patch the Subscription in a state, and then delete its
// InstallPlan if that waits for approval, so that OLM resolves again.
func (s subscription) patchAndResolve(in State, patch string) []string {
	var commands []string
	if in.heldUpgrade != "" {
		commands = s.awaitPending() // Just after an upgrade, OLM may still be making the next InstallPlan.
	}
	approved := s.onInstallPlan("get", "-o", "jsonpath={.spec.approved}")
	return append(commands, patch, s.findInstallPlan()+`test "$(`+approved+`)" != false || `+s.onInstallPlan("delete"))
}

// deleteStaleInstallPlan deletes the pending InstallPlan unless it is for next. OLM resolves nothing
// while an InstallPlan is pending, and starts again when that is deleted.
func (s subscription) deleteStaleInstallPlan(reason string, next graph.Release) Task {
	sub := s.object()
	isForNext := "test " + sub.Value(".status.currentCSV") + " = " + textutil.ShellCommand(next.Name)
	text := fmt.Sprintf("%s Delete it unless it is for %s, and OLM makes a new one.", reason, next)
	return newTask(text, append(s.awaitPending(), s.findInstallPlan()+isForNext+" || "+s.onInstallPlan("delete"))...)
}

// awaitPending returns the commands that must run before an InstallPlan is deleted. OLM forgets a
// deleted InstallPlan only if that changes the Subscription's conditions. If it is deleted before
// the condition is set, the Subscription waits for ever.
func (s subscription) awaitPending() []string {
	return []string{
		s.object().Await(".status.state", "UpgradePending"),
		s.object().AwaitCondition("InstallPlanPending"),
	}
}

func (s subscription) upgrade(_, to graph.Release, mayBeStale bool) []Task {
	var tasks []Task
	if mayBeStale {
		tasks = append(tasks, s.deleteStaleInstallPlan("The pending InstallPlan may come from an older catalog.", to))
	}
	sub := s.object()
	find := s.findInstallPlan()
	contents := s.onInstallPlan("get", "-o", `jsonpath={.spec.clusterServiceVersionNames[*]}{"\n"}`)
	approve := s.onInstallPlan("patch", "--type=merge", "-p", specPatch(`"approved":true`))
	// The commands are joined so that an InstallPlan with any other release or operator is never approved.
	approveIfOwn := `test "$(` + contents + `)" = ` + textutil.ShellCommand(to.Name) + " && " + approve
	const format = "Approve the InstallPlan once it is for %s. If it lists other operators too, the last command " +
		"fails, as approving it would install them: do that by hand, once you know that it is safe."
	return append(tasks,
		newTask(fmt.Sprintf(format, to), sub.Await(".status.currentCSV", to.Name), find+contents, find+approveIfOwn),
		s.awaitRelease(to, 1),
	)
}

func (s subscription) awaitRelease(to graph.Release, upgrades int) Task {
	csv := kubectl.Object{Namespace: s.Namespace, Name: "clusterserviceversion/" + to.Name}
	return newTask("Wait until the new operator runs.",
		s.object().AwaitUpgrades(".status.installedCSV", to.Name, upgrades), csv.Await(".status.phase", "Succeeded"))
}

func (s subscription) upgradeWithoutEdge(from, to graph.Release, channel string) []Task {
	const format = "No channel has this upgrade. So delete the Subscription and the CSV, and subscribe to channel %s. " +
		"Delete no CRD or resource: what the operator runs then stays, though nothing looks after it meanwhile."
	request := olmobject.InstallRequest{Name: s.Name, Namespace: s.Namespace, Channel: channel, Bundle: to.Name}
	resubscribe := newTask(fmt.Sprintf(format, channel), request.ResubscribeCommand(from.Name))
	return append([]Task{resubscribe}, s.upgrade(from, to, false)...)
}

func (s subscription) follow(intro, channel string, end State) Task {
	patch := s.object().
		Patch(specPatch(`"channel":` + kubectl.JSONString(channel) + `,"installPlanApproval":"Automatic"`))
	const text = "To let it, turn automatic approval on, and delete the Subscription's InstallPlan if that still waits."
	return newTask(intro+" "+text, s.patchAndResolve(end, patch)...)
}

// specPatch returns a merge patch that sets the given JSON members of an object's spec.
func specPatch(members string) string { return kubectl.NestedJSON("{"+members+"}", "spec") }

// clusterExtension drives OLM v1, which has no approval, by moving a pinned version.
type clusterExtension struct{ Cluster }

func (e clusterExtension) object() kubectl.Object { return olmobject.ExtensionAt(e.Name) }

// patch returns the command that sets the given JSON members of spec.source.catalog.
func (e clusterExtension) patch(members string) string {
	return e.object().Patch(kubectl.NestedJSON("{"+members+"}", "spec", "source", "catalog"))
}

func (e clusterExtension) inspect(start State) Task {
	const jsonPath = `{.status.install.bundle.name} {.spec.source.catalog.channels[*]}{"\n"}`
	return Task{
		Instruction: CheckInstalled{OLM: graph.V1, Bundle: start.release.Name, Channel: start.Channel},
		Commands:    []string{e.object().Get(jsonPath)},
	}
}

func (e clusterExtension) hold(start State) Task {
	const text = "Pin the version, which is OLM v1's manual approval."
	return newTask(text, e.patch(`"version":`+kubectl.JSONString(start.Operator)))
}

func (e clusterExtension) switchChannel(_ State, channel string, _ *graph.Release) []Task {
	if !olmobject.V1CanFollow(channel) {
		const text = "A ClusterExtension cannot name this channel. Name none, and the pin alone chooses the release."
		return []Task{newTask(text, e.patch(`"channels":null`))}
	}
	const text = "Change the channel. If it lacks the pinned release, " +
		"the extension reports Retrying, and keeps running, until the pin moves."
	return []Task{newTask(text, e.patch(`"channels":[`+kubectl.JSONString(channel)+"]"))}
}

func (e clusterExtension) upgrade(_, to graph.Release, _ bool) []Task {
	return []Task{
		newTask("Move the pin.", e.patch(`"version":`+kubectl.JSONString(to.String()))),
		e.awaitRelease(to, 1),
	}
}

func (e clusterExtension) awaitRelease(to graph.Release, upgrades int) Task {
	return newTask(
		"Wait until the new operator is installed. If it is not, the Progressing condition says why.",
		e.object().
			AwaitUpgrades(".status.install.bundle.name", to.Name, upgrades),
		e.object().AwaitCondition("Installed"),
	)
}

// upgradeWithoutEdge must not delete the ClusterExtension, since OLM v1 would then delete its CRDs too.
func (e clusterExtension) upgradeWithoutEdge(_, to graph.Release, channel string) []Task {
	const policy = `"upgradeConstraintPolicy":`
	channels := "null"
	if olmobject.V1CanFollow(channel) {
		channels = "[" + kubectl.JSONString(channel) + "]"
	}
	pin := `"channels":` + channels + `,"version":` + kubectl.JSONString(to.String())
	return []Task{
		newTask("No channel has this upgrade. So move the pin, and let OLM ignore the catalog's edges.",
			e.patch(pin+","+policy+`"SelfCertified"`)),
		e.awaitRelease(to, 1),
		newTask("Have OLM follow the edges again.", e.patch(policy+`"CatalogProvided"`)),
	}
}

func (e clusterExtension) follow(intro, channel string, _ State) Task {
	members := `"version":null`
	if channel != everyChannel {
		members = `"channels":[` + kubectl.JSONString(channel) + "]," + members
	}
	return newTask(intro+" To let it, remove the pin.", e.patch(members))
}
