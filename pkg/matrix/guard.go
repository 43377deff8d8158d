package matrix

// Guard configures the guard, which blocks an operator's upgrade until the new release
// supports the cluster. The zero value means that there is no guard.
type Guard struct {
	// Image is an image with olmcompat on its PATH. It is set only for [GuardContainer].
	Image string
	Runs  GuardLocation
	// Marker says whether the guard may write the CSV that holds an upgrade before OLM plans it. It is nil
	// if a matrix leaves that to the bundle's own rights.
	Marker *bool
}

// KeepsMarker reports whether a guard runs, and is known to keep a marker.
func (g Guard) KeepsMarker() bool { return g.Runs.IsEnabled() && g.Marker != nil && *g.Marker }

// GuardLocation is where the guard runs.
type GuardLocation string

// The values of runs.
const (
	// GuardContainer runs the guard in a container of its own.
	GuardContainer GuardLocation = "container"
	// GuardOperator runs it inside the operator. Stored matrices and published guard tables
	// can have this value, but a new release cannot be given such a guard.
	GuardOperator GuardLocation = "operator"
	// GuardNowhere runs no guard. A release still gets its guard table, which the guards of earlier releases need.
	GuardNowhere GuardLocation = "nowhere"
)

// IsEnabled reports whether a guard runs, and so can hold back an upgrade.
func (p GuardLocation) IsEnabled() bool { return p != "" && p != GuardNowhere }
