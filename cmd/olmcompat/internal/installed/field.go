package installed

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// ReliesOnUnsetField reports whether only the absence of the version field says which operand some resources run.
// That is not so if the matrix lists streams, whose field is known to exist, or if the installed release
// offers just one version. offered holds that release's streams.
func ReliesOnUnsetField(m *matrix.Matrix, offered []matrix.Stream, resources []upgrade.Resource) bool {
	isSet := func(r upgrade.Resource) bool { return r.Stream != "" }
	return len(resources) > 0 && !slices.ContainsFunc(resources, isSet) &&
		len(m.Streams) == 0 && len(m.AllStreams()) > 0 && len(offered) != 1
}

// HasField reports whether the operator's resources are known to have the version field. Where the CRDs leave
// that open, the matrix must name the field or its kinds, or the CSV must describe it for some kinds.
func HasField(m *matrix.Matrix, inCRDs streams.Presence, described []kube.Kind) bool {
	if inCRDs == streams.Declared || inCRDs == streams.Absent {
		return inCRDs == streams.Declared
	}
	return m.Field() != matrix.DefaultField || len(m.Selector.Kinds) > 0 || len(described) > 0
}

// WithoutField marks the resources as lacking the version field. It returns the observations, in which the
// operand is unknown unless it has been declared or looked for elsewhere.
func WithoutField(m *matrix.Matrix, resources []upgrade.Resource, observations []Observation) []Observation {
	for i := range resources {
		resources[i].LacksField = true
	}
	if slices.ContainsFunc(observations, func(o Observation) bool { return o.Name == m.Operand().Name }) {
		return observations
	}
	const format = "no resource sets %s, and nothing shows that the operator has that field " +
		"(in the matrix, give the axis find, or correct selector.field and selector.kinds)"
	operand := Observation{Profile: profile.Of(m.Operand())}
	operand.Unknowns = []string{fmt.Sprintf(format, m.Field())}
	return append([]Observation{operand}, observations...)
}
