// Package profile holds all that is particular to one axis: how a cluster
// shows its version, and the words and commands of an upgrade. Istio,
// Kubernetes and OpenShift have their own; any other axis has the generic one.
package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Profile is what is known of an axis beyond what a matrix says.
type Profile struct {
	axis.Axis
	// Flag names its version on the command line.
	Flag string
	// Revisions says that two of its versions can run side by side during an upgrade.
	Revisions bool
	// Namespace is where the operator's resources tend to be, and Resource what
	// the one that installs it is called. Either is "" if there is no custom.
	Namespace, Resource string

	find    func(context.Context, kube.Store, *Observation)
	upgrade func(Upgrade) []kubectl.Task
	// lastMinors holds the minors with which a major is known to end.
	lastMinors []version.Minor
}

// Of returns an axis's profile.
func Of(a axis.Axis) Profile {
	p := Profile{Axis: a, Flag: "--with " + a.Name + "=VERSION"}
	switch a.Name {
	case axis.Istio:
		p.forIstio()
	case axis.Kubernetes:
		p.find, p.upgrade = findKubernetes, upgradeKubernetes
	case axis.OpenShift:
		p.find, p.upgrade, p.lastMinors = findOpenShift, upgradeOpenShift, lastOpenShifts
	}
	if a.Find != (axis.Finder{}) {
		p.find = findDeclared
	}
	return p
}

// Following is [axis.Scale.Following], for an axis whose majors may have known ends.
func (p Profile) Following(scale axis.Scale, line, goal axis.Version) axis.Version {
	for _, last := range p.lastMinors {
		if line.Minor().Major == last.Major && line.Minor().Minor < last.Minor {
			return line.Next()
		}
	}
	return scale.Following(line, goal)
}

// Upgrade is one step of an axis.
type Upgrade struct {
	From, To axis.Version
	// Revisions says that both run side by side meanwhile.
	Revisions bool
}

// Upgrade returns the tasks that upgrade what something other than the operator installed.
func (p Profile) Upgrade(u Upgrade) []kubectl.Task {
	if p.upgrade != nil {
		return p.upgrade(u)
	}
	text := fmt.Sprintf(
		"Upgrade %s with the tool and settings that installed it. Go on only when nothing runs %s any more.",
		p.Title,
		u.From,
	)
	if p.Find.Kind == "" {
		return []kubectl.Task{{Text: text}}
	}
	resource := strings.TrimSuffix(strings.ToLower(p.Find.Kind)+"."+p.Find.Group, ".")
	return []kubectl.Task{
		kubectl.Do(
			text,
			kubectl.In(
				"",
				"get",
				resource,
				"--all-namespaces",
				"-o",
				"custom-columns=NAME:.metadata.name,VERSION:."+p.Find.Field,
			),
		),
	}
}

// Settle returns the tasks that wait until a change of stream in a resource of that API group has taken effect.
func (p Profile) Settle(resource kubectl.Object, group string, installs, revisions bool) []kubectl.Task {
	if group == sailGroup {
		return settleSail(resource, revisions)
	}
	tasks := []kubectl.Task{
		kubectl.Do("Wait until its status shows that the new version runs.", resource.Get(`{.status}{"\n"}`)),
	}
	if installs && p.Name == axis.Istio {
		tasks = append(tasks, moveWorkloads(revisions))
	}
	return tasks
}
