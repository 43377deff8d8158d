package plan

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// subscription drives OLM v0, by approving one InstallPlan at a time.
type subscription struct{ Cluster }

func (s subscription) object() kubectl.Object { return olmobject.SubscriptionAt(s.Namespace, s.Name) }

func (s subscription) brake() string { return "manual approval" }

func (s subscription) inspect(start State) Task {
	return Task{
		fmt.Sprintf(
			"Check that this prints %s and %s (--name and --namespace name another Subscription).",
			start.release.Name,
			start.Channel,
		),
		[]string{s.object().Get(`{.status.installedCSV} {.spec.channel}{"\n"}`)},
	}
}

func (s subscription) hold(State) Task {
	return Task{
		"Turn on manual approval. An InstallPlan covers every operator in its namespace, so this holds their upgrades too, and approving one lets them through.",
		[]string{s.object().Patch(spec(`"installPlanApproval":"Manual"`))},
	}
}

func (s subscription) switchChannel(channel string, next graph.Release) []Task {
	return []Task{
		{"Change the channel.", []string{s.object().Patch(spec(`"channel":` + kubectl.Text(channel)))}},
		s.dropStale("An InstallPlan left pending from the old channel is stale.", next),
	}
}

// OLM resolves nothing while an InstallPlan is pending, and starts again when that is deleted.
func (s subscription) dropStale(why string, next graph.Release) Task {
	sub := s.object()
	return Task{
		fmt.Sprintf("%s Delete it unless it is for %s, and OLM makes a new one.", why, next),
		append(
			s.awaitPending(),
			fmt.Sprintf("test %s = %s || %s %s", sub.Value(".status.currentCSV"), textutil.ShellCommand(next.Name),
				kubectl.In(s.Namespace, "delete", "installplan"), sub.Value(".status.installPlanRef.name")),
		),
	}
}

// awaitPending must come before a deletion. OLM forgets a deleted InstallPlan
// only if that changes the Subscription's conditions, so one that goes before
// the condition is set leaves the Subscription waiting for ever.
func (s subscription) awaitPending() []string {
	return []string{
		s.object().Await(".status.state", "UpgradePending"),
		s.object().AwaitCondition("InstallPlanPending"),
	}
}

func (s subscription) upgrade(_, to graph.Release, first bool) []Task {
	sub := s.object()
	var tasks []Task
	if first {
		tasks = append(tasks, s.dropStale("The pending InstallPlan may come from an older catalog.", to))
	}
	approve := fmt.Sprintf(
		"%s %s %s",
		kubectl.In(s.Namespace, "patch", "installplan"),
		sub.Value(".status.installPlanRef.name"),
		textutil.ShellCommand("--type=merge", "-p", spec(`"approved":true`)),
	)
	return append(
		tasks,
		// Joined, so that a plan for any other release is never approved.
		Task{
			fmt.Sprintf("Approve the InstallPlan once it is for %s.", to),
			[]string{sub.Await(".status.currentCSV", to.Name) + " && " + approve},
		},
		Task{
			"Wait until the new operator runs.",
			[]string{
				sub.Await(".status.installedCSV", to.Name),
				kubectl.Object{
					Namespace: s.Namespace,
					Name:      "clusterserviceversion/" + to.Name,
				}.Await(
					".status.phase",
					"Succeeded",
				),
			},
		},
	)
}

func (s subscription) follow(channel string, end State) Task {
	var commands []string
	if end.held != "" {
		commands = s.awaitPending() // just after a hop, OLM may still be making it
	}
	pending := kubectl.In(
		s.Namespace,
		"get",
		"installplans",
		"-o",
		"jsonpath={.items[?(@.spec.approved==false)].metadata.name}",
	)
	return Task{
		"To let it, turn automatic approval on and delete any InstallPlan that still waits.",
		append(
			commands,
			s.object().Patch(spec(`"channel":`+kubectl.Text(channel)+`,"installPlanApproval":"Automatic"`)),
			fmt.Sprintf(
				`for plan in $(%s); do %s "$plan"; done`,
				pending,
				kubectl.In(s.Namespace, "delete", "installplan"),
			),
		),
	}
}

// extension drives OLM v1, which has no approval, by moving a pinned version.
type extension struct{ Cluster }

func (e extension) object() kubectl.Object { return kubectl.Object{Name: "clusterextension/" + e.Name} }

func (e extension) patch(members string) []string {
	return []string{e.object().Patch(kubectl.Nested("{"+members+"}", "spec", "source", "catalog"))}
}

func (e extension) brake() string { return "a pinned version" }

func (e extension) inspect(start State) Task {
	return Task{
		fmt.Sprintf(
			"Check that this prints %s and %s (--name names another ClusterExtension).",
			start.release.Name,
			start.Channel,
		),
		[]string{e.object().Get(`{.status.install.bundle.name} {.spec.source.catalog.channels[*]}{"\n"}`)},
	}
}

func (e extension) hold(start State) Task {
	return Task{
		"Pin the version, which is OLM v1's manual approval.",
		e.patch(`"version":` + kubectl.Text(start.Operator)),
	}
}

func (e extension) switchChannel(channel string, _ graph.Release) []Task {
	if !olmobject.V1CanFollow(channel) {
		return []Task{
			{
				"A ClusterExtension cannot name this channel. Name none, and the pin alone chooses the release.",
				e.patch(`"channels":null`),
			},
		}
	}
	return []Task{
		{
			"Change the channel. If it lacks the pinned release, the extension reports Retrying, and keeps running, until the pin moves.",
			e.patch(`"channels":[` + kubectl.Text(channel) + "]"),
		},
	}
}

func (e extension) upgrade(_, to graph.Release, _ bool) []Task {
	return []Task{
		{"Move the pin.", e.patch(`"version":` + kubectl.Text(to.String()))},
		{
			"Wait until the new operator is installed. If it is not, the Progressing condition says why.",
			[]string{e.object().Await(".status.install.bundle.name", to.Name), e.object().AwaitCondition("Installed")},
		},
	}
}

func (e extension) follow(channel string, _ State) Task {
	return Task{"To let it, remove the pin.", e.patch(`"channels":[` + kubectl.Text(channel) + `],"version":null`)}
}

func spec(members string) string { return kubectl.Nested("{"+members+"}", "spec") }
