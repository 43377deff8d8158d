package plan

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// olmDriver writes the tasks that differ between OLM v0 and v1.
type olmDriver interface {
	// inspect checks that the cluster is in the state in which the plan starts.
	inspect(start State) Task
	// hold stops OLM from upgrading the operator by itself.
	hold(start State) Task
	// holdMethod names what hold uses, for use in a sentence.
	holdMethod() string
	// switchChannel changes the channel, in which the next upgrade will be to next.
	switchChannel(channel string, next graph.Release) []Task
	// upgrade upgrades the operator and waits for it. mayBeStale is true if a pending upgrade may
	// date from before the runbook was started.
	upgrade(from, to graph.Release, mayBeStale bool) []Task
	// follow undoes hold, and leaves OLM to follow a channel. Its instruction goes after intro.
	follow(intro, channel string, end State) Task
}

// subscription drives OLM v0, by approving one InstallPlan at a time.
type subscription struct{ Cluster }

func (s subscription) object() kubectl.Object { return olmobject.SubscriptionAt(s.Namespace, s.Name) }

func (s subscription) holdMethod() string { return "manual approval" }

func (s subscription) inspect(start State) Task {
	return Task{
		Instruction: CheckInstalled{OLM: graph.V0, Bundle: start.release.Name, Channel: start.Channel},
		Commands:    []string{s.object().Get(`{.status.installedCSV} {.spec.channel}{"\n"}`)},
	}
}

func (s subscription) hold(State) Task {
	const text = "Turn on manual approval. An InstallPlan covers every operator in its namespace, " +
		"so this holds their upgrades too, and approving one lets them through."
	return newTask(text, s.object().Patch(specPatch(`"installPlanApproval":"Manual"`)))
}

func (s subscription) switchChannel(channel string, next graph.Release) []Task {
	return []Task{
		newTask("Change the channel.", s.object().Patch(specPatch(`"channel":`+kubectl.JSONString(channel)))),
		s.deleteStaleInstallPlan("An InstallPlan left pending from the old channel is stale.", next),
	}
}

// deleteStaleInstallPlan deletes the pending InstallPlan unless it is for next. OLM resolves nothing
// while an InstallPlan is pending, and starts again when that is deleted.
func (s subscription) deleteStaleInstallPlan(reason string, next graph.Release) Task {
	sub := s.object()
	isForNext := "test " + sub.Value(".status.currentCSV") + " = " + textutil.ShellCommand(next.Name)
	deletePlan := kubectl.Command(s.Namespace, "delete", "installplan") + " " + sub.Value(".status.installPlanRef.name")
	text := fmt.Sprintf("%s Delete it unless it is for %s, and OLM makes a new one.", reason, next)
	return newTask(text, append(s.awaitPending(), isForNext+" || "+deletePlan)...)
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
	csv := kubectl.Object{Namespace: s.Namespace, Name: "clusterserviceversion/" + to.Name}
	approve := kubectl.Command(s.Namespace, "patch", "installplan") + " " + sub.Value(".status.installPlanRef.name") +
		" " + textutil.ShellCommand("--type=merge", "-p", specPatch(`"approved":true`))
	// The commands are joined so that an InstallPlan for any other release is never approved.
	awaitAndApprove := sub.Await(".status.currentCSV", to.Name) + " && " + approve
	return append(tasks,
		newTask(fmt.Sprintf("Approve the InstallPlan once it is for %s.", to), awaitAndApprove),
		newTask("Wait until the new operator runs.",
			sub.Await(".status.installedCSV", to.Name), csv.Await(".status.phase", "Succeeded")),
	)
}

func (s subscription) follow(intro, channel string, end State) Task {
	var commands []string
	if end.heldUpgrade != "" {
		commands = s.awaitPending() // Just after an upgrade, OLM may still be making the next InstallPlan.
	}
	const unapproved = "jsonpath={.items[?(@.spec.approved==false)].metadata.name}"
	listPlans := kubectl.Command(s.Namespace, "get", "installplans", "-o", unapproved)
	deletePlan := kubectl.Command(s.Namespace, "delete", "installplan")
	commands = append(commands,
		s.object().Patch(specPatch(`"channel":`+kubectl.JSONString(channel)+`,"installPlanApproval":"Automatic"`)),
		fmt.Sprintf(`for plan in $(%s); do %s "$plan"; done`, listPlans, deletePlan),
	)
	const text = "To let it, turn automatic approval on and delete any InstallPlan that still waits."
	return newTask(intro+" "+text, commands...)
}

// specPatch returns a merge patch that sets the given JSON members of an object's spec.
func specPatch(members string) string { return kubectl.NestedJSON("{"+members+"}", "spec") }

// clusterExtension drives OLM v1, which has no approval, by moving a pinned version.
type clusterExtension struct{ Cluster }

func (e clusterExtension) object() kubectl.Object {
	return kubectl.Object{Name: "clusterextension/" + e.Name}
}

// patch returns the command that sets the given JSON members of spec.source.catalog.
func (e clusterExtension) patch(members string) string {
	return e.object().Patch(kubectl.NestedJSON("{"+members+"}", "spec", "source", "catalog"))
}

func (e clusterExtension) holdMethod() string { return "a pinned version" }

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

func (e clusterExtension) switchChannel(channel string, _ graph.Release) []Task {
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
		newTask("Wait until the new operator is installed. If it is not, the Progressing condition says why.",
			e.object().Await(".status.install.bundle.name", to.Name), e.object().AwaitCondition("Installed")),
	}
}

func (e clusterExtension) follow(intro, channel string, _ State) Task {
	unpin := e.patch(`"channels":[` + kubectl.JSONString(channel) + `],"version":null`)
	return newTask(intro+" To let it, remove the pin.", unpin)
}
