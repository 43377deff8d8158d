// Package profile holds what is specific to one axis: how to find its versions in a cluster, and the
// instructions and commands that upgrade it. Istio, Kubernetes and OpenShift each have a profile of
// their own. Any other axis gets a generic one, which goes by the "find" of its entry in the matrix.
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

// Profile is an axis, with what olmcompat knows about it beyond the matrix.
type Profile struct {
	axis.Axis
	// Flag is the command-line flag that states its version, for use in advice.
	Flag string
	// Revisions is true if two of its versions can run side by side during an upgrade.
	Revisions bool
	// Namespace is the usual namespace of the operator's resources, and Resource is the usual name of
	// the one that installs the operand. Either is "" if there is no convention.
	Namespace, Resource string

	find    func(context.Context, kube.Store, *Observation)
	upgrade func(Upgrade) []kubectl.Task
	// lastMinors holds the last minor version of each major version, where that is known.
	lastMinors []version.Minor
}

// Of returns an axis's profile.
func Of(a axis.Axis) Profile {
	p := Profile{Axis: a, Flag: "--with " + a.Name + "=VERSION"}
	switch a.Name {
	case axis.Istio:
		p.Flag = "--istio"
		p.Revisions = true
		p.Namespace = IstioNamespace
		p.Resource = "default"
		p.find = findIstio
		p.upgrade = upgradeIstio
	case axis.Kubernetes:
		p.find = findKubernetes
		p.upgrade = upgradeKubernetes
	case axis.OpenShift:
		p.find = findOpenShift
		p.upgrade = upgradeOpenShift
		p.lastMinors = lastOpenShiftMinors
	}
	if a.Find != (axis.Finder{}) {
		p.find = findDeclared
	}
	return p
}

// Following returns the line that comes next on the way to a goal. It is like [axis.Scale.NextLine], but
// stays within a major version until its last minor version, where that is known.
func (p Profile) Following(scale axis.Scale, line, goal axis.Version) axis.Version {
	for _, last := range p.lastMinors {
		if line.Minor().Major == last.Major && line.Minor().Minor < last.Minor {
			return line.Next()
		}
	}
	return scale.NextLine(line, goal)
}

// Upgrade is one upgrade of an axis.
type Upgrade struct {
	From, To axis.Version
	// Revisions is true if both versions run side by side during it.
	Revisions bool
}

// Upgrade returns the tasks that upgrade an axis which the operator does not install itself.
func (p Profile) Upgrade(u Upgrade) []kubectl.Task {
	if p.upgrade != nil {
		return p.upgrade(u)
	}
	text := fmt.Sprintf("Upgrade %s with the tool and settings that installed it. ", p.Title) +
		fmt.Sprintf("Go on only when nothing runs %s any more.", u.From)
	if p.Find.Kind == "" {
		return []kubectl.Task{kubectl.NewTask(text)}
	}
	resource := strings.TrimSuffix(strings.ToLower(p.Find.Kind)+"."+p.Find.Group, ".")
	columns := "custom-columns=NAME:.metadata.name,VERSION:." + p.Find.Field
	return []kubectl.Task{
		kubectl.NewTask(text, kubectl.Command("", "get", resource, "--all-namespaces", "-o", columns)),
	}
}

// Backup returns the instruction that comes before the operator upgrades an operand that it installs.
func (p Profile) Backup() string {
	return "First take a backup of " + p.Title + ": of its resources, and of its data if it has any. " +
		"An upgrade often cannot be undone."
}

// AwaitStreamChange returns the tasks that wait until a new stream has taken effect in a resource of the given API group.
func (p Profile) AwaitStreamChange(resource kubectl.Object, group string, installs, revisions bool) []kubectl.Task {
	if group == sailGroup {
		return awaitSail(resource, revisions)
	}
	tasks := []kubectl.Task{
		kubectl.NewTask("Wait until its status shows that the new version runs.", resource.Get(`{.status}{"\n"}`)),
	}
	if group == strimziGroup {
		tasks = append(tasks, kubectl.NewTask(finishKafkaUpgrade))
	}
	if installs && p.Name == axis.Istio {
		tasks = append(tasks, moveWorkloads(revisions))
	}
	return tasks
}
