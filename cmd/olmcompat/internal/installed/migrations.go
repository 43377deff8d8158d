package installed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// AnnotatedMigrations returns the migrations that a Subscription or ClusterExtension calls finished.
func AnnotatedMigrations(o kube.Object) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }
	return strings.FieldsFunc(string(o.Metadata.Annotations[matrix.DoneAnnotation]), isSeparator)
}

// ReadMigrations says which of the gates' migrations are finished: those that are annotated, and those whose
// field shows it in the operator's target namespaces. What it cannot read counts as unfinished, and says why.
func ReadMigrations(
	ctx context.Context, store kube.Store, targetNamespaces, annotated []string, gates []matrix.Gate,
) (upgrade.Migrations, error) {
	migrations := upgrade.Migrations{Done: annotated, Unfinished: map[string]string{}}
	var shownDone []string
	var errs []error
	for _, gate := range gates {
		if gate.Done == (matrix.DoneField{}) || migrations.IsDone(gate.Manual) {
			continue
		}
		switch unfinished, err := findUnfinished(ctx, store, targetNamespaces, gate.Done); {
		case err != nil:
			migrations.Unfinished[gate.Manual] = "it is not known whether that is finished: " + err.Error()
			errs = append(errs, err)
		case unfinished != "":
			migrations.Unfinished[gate.Manual] = unfinished
		default:
			shownDone = append(shownDone, gate.Manual)
		}
	}
	// Gates may share a name, and then each of their fields has to show it.
	shownDone = slices.DeleteFunc(shownDone, func(name string) bool { return migrations.Unfinished[name] != "" })
	migrations.Done = slices.Concat(annotated, shownDone)
	return migrations, errors.Join(errs...)
}

// findUnfinished describes the first resource that does not show a migration as finished, or returns "".
func findUnfinished(
	ctx context.Context, store kube.Store, targetNamespaces []string, done matrix.DoneField,
) (string, error) {
	kinds := []kube.Kind{{Group: done.Group, Name: done.Kind}}
	resources, err := ReadResources(ctx, store, targetNamespaces, kinds, done.Field)
	if err != nil {
		return "", err
	}
	for _, r := range resources {
		if r.Stream != done.Value {
			return fmt.Sprintf("%s of %s is %q, not %q", done.Field, r, r.Stream, done.Value), nil
		}
	}
	// Without a resource nothing is shown. The kind may be misspelt, or left out of a dump.
	if len(resources) == 0 {
		return "there is no " + done.Kind + " resource to show that it is finished", nil
	}
	return "", nil
}

// MigrationAdvice says to finish the gates' migrations, and how to add them to those annotated on an object.
func MigrationAdvice(object kubectl.Object, annotated []string, gates []matrix.Gate) string {
	var names []string
	for _, gate := range gates {
		if !slices.Contains(names, gate.Manual) {
			names = append(names, gate.Manual)
		}
	}
	return fmt.Sprintf("finish the %s %s, and say so with %s", textutil.Plural(len(names), "migration", "migrations"),
		textutil.List(names), olmobject.MarkDoneCommand(object, slices.Concat(annotated, names)))
}
