package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// sharedNamespace writes the tasks for a namespace in which one InstallPlan may hold several operators.
//
// Whenever OLM resolves something new there, it makes an InstallPlan with every pending upgrade. Only the
// Subscriptions whose upgrade has changed refer to it, and the others keep an older one.
type sharedNamespace string

// waiting returns a shell word for a field of each Subscription that waits for an InstallPlan.
func (n sharedNamespace) waiting(field string) string {
	subscriptions := kubectl.Object{Namespace: string(n), Name: olmobject.Subscriptions}
	return "$(" + subscriptions.Get(`{.items[?(@.status.state=="UpgradePending")]`+field+"}") + ")"
}

// findInstallPlan returns a command that sets the shell variable "plan" to a waiting InstallPlan that installs exactly
// these CSVs, or to "".
func (n sharedNamespace) findInstallPlan(csvs []string) string {
	list := kubectl.Command(string(n), "get", "installplan", "--ignore-not-found", "-o",
		`jsonpath={range .spec.clusterServiceVersionNames[*]}{@}{"\n"}{end}`)
	wanted := textutil.ShellCommand(strings.Join(slices.Sorted(slices.Values(csvs)), " "))
	return fmt.Sprintf(
		`plan=; for p in %s; do if test "$(%s "$p" | LC_ALL=C sort -u | xargs)" = %s; then plan=$p; fi; done`,
		n.waiting(".status.installPlanRef.name"),
		list,
		wanted,
	)
}

// deleteWaiting returns the command that deletes the waiting InstallPlans, so that OLM resolves again.
func (n sharedNamespace) deleteWaiting() string {
	remove := kubectl.Command(string(n), "delete", "installplan", "--ignore-not-found")
	// The pause lets OLM take back the Subscriptions' states, on which the next command relies.
	return fmt.Sprintf(`plans=%s; test -z "$plans" || { %s $plans && sleep 10; }; %s`,
		n.waiting(".status.installPlanRef.name"), remove, n.freeStuck())
}

// freeStuck returns the command that makes each Subscription forget an InstallPlan that no longer exists.
//
// OLM does that itself only if the Subscription has the condition InstallPlanPending. It is not enough to wait for that
// before deleting the plan, since resolving for a neighbour makes OLM write back a status that it has read earlier.
func (n sharedNamespace) freeStuck() string {
	subscriptions := func(verb string) string { return kubectl.Command(string(n), verb, olmobject.Subscriptions) + ` "$s"` }
	plan := subscriptions("get") + " -o 'jsonpath={.status.installPlanRef.name}'"
	find := kubectl.Command(string(n), "get", "installplan", "--ignore-not-found", "-o", "name")
	forget := textutil.ShellCommand("--subresource=status", "--type=merge", "-p", olmobject.ForgetInstallPlan)
	return fmt.Sprintf(`for s in %s; do p=$(%s); test -z "$p" || test -n "$(%s "$p")" || %s %s; done`,
		n.waiting(".metadata.name"), plan, find, subscriptions("patch"), forget)
}

func (n sharedNamespace) switchChannel(sub kubectl.Object, channel string) Task {
	return newTask("Change the channel, and delete the InstallPlans that wait, so that OLM makes a new one.",
		sub.Patch(specPatch(`"channel":`+kubectl.JSONString(channel))), n.deleteWaiting())
}

func (n sharedNamespace) follow(sub kubectl.Object, channel string) Task {
	return newTask(
		"OLM can follow its channel on its own again, unless another Subscription here is on manual approval.",
		sub.Patch(specPatch(`"channel":`+kubectl.JSONString(channel)+`,"installPlanApproval":"Automatic"`)),
	)
}

func (n sharedNamespace) resolveAgain() Task {
	return newTask(
		"Delete the InstallPlans that still wait in "+string(n)+", so that OLM makes a new one.",
		n.deleteWaiting(),
	)
}

// approvalTasks returns the tasks that approve a round's InstallPlan, and never one that installs anything else.
func (r *round) approvalTasks() []Task {
	n := sharedNamespace(r.group.namespace)
	var pending []string
	for _, m := range r.upgraded {
		pending = append(pending, subscription{m.cluster()}.object().Await(".status.state", "UpgradePending"))
	}
	find := n.findInstallPlan(r.csvs)
	approve := kubectl.Command(string(n), "patch", "installplan", "--type=merge", "-p", specPatch(`"approved":true`))
	const format = "Approve the InstallPlan that installs exactly %s. If OLM makes none within five minutes, this " +
		"fails and approves nothing. The catalog has then changed: make a new plan."
	return []Task{
		newTask(
			"Wait until OLM has planned the upgrades. "+
				"If its InstallPlan is stale, delete that, and OLM makes a new one.",
			append(pending, fmt.Sprintf(`%s; test -n "$plan" || { %s; }`, find, n.deleteWaiting()))...),
		newTask(
			fmt.Sprintf(format, textutil.List(r.csvs)),
			fmt.Sprintf(
				`for try in $(seq 60); do %s; test -n "$plan" && break; sleep 5; %s; done; test -n "$plan" && %s "$plan"`,
				find,
				n.freeStuck(),
				approve,
			),
		),
	}
}

// awaitCSV waits for an operator whose Subscription OLM has made, and named, itself.
func awaitCSV(namespace string, r graph.Release) Task {
	csv := kubectl.Object{Namespace: namespace, Name: "clusterserviceversion/" + r.Name}
	return newTask(
		"Wait until the new operator runs.",
		kubectl.Command(
			namespace,
			"wait",
			csv.Name,
			"--for=create",
			kubectl.Timeout,
		),
		csv.Await(".status.phase", "Succeeded"),
	)
}

// uninstallTasks remove an operator, whose installed release may be zero.
func uninstallTasks(o *cluster.Operator, installed graph.Release) []Task {
	if o.State.OLM == graph.V1 {
		const text = "First move off what it runs, and take a backup: OLM v1 deletes its CRDs too, and with them " +
			"every resource of those kinds."
		return []Task{newTask(text, kubectl.Command("", "delete", olmobject.ExtensionAt(o.Name).Name))}
	}
	var commands []string
	if o.Kind == "Subscription" {
		// This finds a Subscription that OLM has made for a dependency too, whatever its name.
		subscriptions := kubectl.Object{Namespace: o.Namespace, Name: olmobject.Subscriptions}
		name := subscriptions.Get(`{.items[?(@.spec.name==` + kubectl.JSONString(o.Package) + `)].metadata.name}`)
		commands = append(commands, kubectl.Command(o.Namespace, "delete", olmobject.Subscriptions)+" $("+name+")")
	}
	if installed.Name != "" {
		commands = append(commands, kubectl.Command(o.Namespace, "delete", "clusterserviceversion/"+installed.Name))
	}
	const text = "First move off what it runs. Its CRDs and resources stay, but nothing looks after them any more."
	return []Task{newTask(text, commands...)}
}
