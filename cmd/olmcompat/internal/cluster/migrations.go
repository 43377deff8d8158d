package cluster

import (
	"context"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// readMigrations reads how far the migrations by hand have got that lie ahead of an installation.
func (c *Cluster) readMigrations(ctx context.Context, in *installation) {
	if in.installed == nil || in.Matrix == nil {
		return
	}
	ahead := slices.DeleteFunc(slices.Clone(in.Matrix.Gates), func(gate matrix.Gate) bool {
		return gate.To.Contains(in.installed.Version) || !gate.To.Overlaps(version.AtLeast(in.installed.Version))
	})
	annotated := installed.AnnotatedMigrations(in.Object)
	// The result holds any error too, as the reason against the upgrades that it concerns.
	in.migrations, _ = installed.ReadMigrations(ctx, c.store, in.shown.TargetNamespaces, annotated, ahead)
}

// migrationAdvice says how to finish the migrations that an upgrade waits for.
func (e evaluator) migrationAdvice(u assessedUpgrade) string {
	state := e.state
	state.Installed = u.from
	object := olmobject.SubscriptionAt(e.Metadata.Namespace, e.Metadata.Name)
	if e.olm == graph.V1 {
		object = olmobject.ExtensionAt(e.Metadata.Name)
	}
	annotated := installed.AnnotatedMigrations(e.Object)
	advice := installed.MigrationAdvice(object, annotated, e.assessor.Unfinished(state, u.to.Version))
	if u.from.Name == e.installed.Name {
		return advice
	}
	return "stop at " + u.from.String() + ", with " + olmobject.HoldMethod(e.olm) + "; there, " + advice
}
