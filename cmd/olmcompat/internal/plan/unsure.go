package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Unsure is for someone who does not know their stream. The first task finds it out. The second offers
// to give the resource the stream from which the plan starts, if that is supported, and the rest do that.
func (p *Plan) Unsure(c Cluster) ([]Task, error) {
	c.OLM = p.OLM
	c, err := c.complete(p.planner)
	if err != nil {
		return nil, err
	}
	resources, field := p.planner.resources(p.Start.release, c), p.planner.matrix.Field()
	tasks := []Task{{Text: fmt.Sprintf("Look up %s in the operator's custom resource, and choose that.", field)}}
	if len(resources.kinds) > 0 {
		list := kubectl.In(
			"",
			"get",
			resources.kinds[0].resource(),
			"--all-namespaces",
			"-o",
			"custom-columns=NAME:.metadata.name,VERSION:."+field,
		)
		tasks = []Task{{fmt.Sprintf("This shows your %s. Choose it, and the plan fits it.", field), []string{list}}}
	}
	if p.Start.Supported {
		why := fmt.Sprintf(
			"Or, whatever it is now: %s, which %s supports with your %s. The plan starts from there.",
			p.planner.setting(p.Start.Stream),
			p.Start.Operator,
			p.planner.operand.Title,
		)
		tasks = slices.Concat(tasks, []Task{{Text: why}}, resources.setVersion(p.Start, p.strategy))
	}
	return tasks, nil
}

// setting is a change of stream, in words.
func (p *Planner) setting(stream string) string {
	if stream == matrix.DefaultStream && !p.installer {
		return "Unset " + p.matrix.Field()
	}
	return "Set " + p.matrix.Field() + " to " + stream
}
