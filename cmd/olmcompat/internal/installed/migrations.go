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

// ReadMigrations says which of the gates' migrations are finished: those whose field shows it in the operator's
// target namespaces, and those that are annotated, unless a resource contradicts that. What it cannot read counts
// as unfinished, and says why.
func ReadMigrations(
	ctx context.Context, store kube.Store, targetNamespaces, annotated []string, gates []matrix.Gate,
) (upgrade.Migrations, error) {
	done, unfinished := slices.Clone(annotated), map[string]string{}
	var errs []error
	for _, gate := range gates {
		if gate.Done == (matrix.DoneField{}) {
			continue
		}
		isAnnotated := upgrade.Migrations{Done: annotated}.IsDone(gate.Manual)
		switch why, err := findUnfinished(ctx, store, targetNamespaces, gate.Done, isAnnotated); {
		case err != nil:
			unfinished[gate.Manual] = "it is not known whether that is finished: " + err.Error()
			errs = append(errs, err)
		case why != "":
			unfinished[gate.Manual] = why
		case !isAnnotated:
			done = append(done, gate.Manual)
		}
	}
	// Gates may share a name, and then each of their fields has to show it.
	for name := range unfinished {
		done = slices.DeleteFunc(done, func(other string) bool { return strings.EqualFold(other, name) })
	}
	return upgrade.Migrations{Done: done, Unfinished: unfinished}, errors.Join(errs...)
}

// findUnfinished describes the first resource that does not show a migration as finished, or returns "".
// The annotation stands in for a field or a resource that is missing, but not for a field with another value.
func findUnfinished(
	ctx context.Context, store kube.Store, targetNamespaces []string, done matrix.DoneField, isAnnotated bool,
) (string, error) {
	kinds := []kube.Kind{{Group: done.Group, Name: done.Kind}}
	resources, err := ReadResources(ctx, store, targetNamespaces, kinds, done.Field)
	if err != nil {
		return "", err
	}
	for _, r := range resources {
		if r.Stream != done.Value && (r.Stream != "" || !isAnnotated) {
			return fmt.Sprintf("%s of %s is %q, not %q", done.Field, r, r.Stream, done.Value), nil
		}
	}
	// Without a resource nothing is shown. The kind may be misspelt, or left out of a dump.
	if len(resources) == 0 && !isAnnotated {
		return "there is no " + done.Kind + " resource to show that it is finished", nil
	}
	return "", nil
}

// MigrationAdvice says to finish the gates' migrations, and how to add them to those annotated on an object.
func MigrationAdvice(object kubectl.Object, annotated []string, gates []matrix.Gate) string {
	var names []string
	marked := upgrade.Migrations{Done: slices.Clone(annotated)}
	for _, gate := range gates {
		if !slices.Contains(names, gate.Manual) {
			names = append(names, gate.Manual)
		}
		if !marked.IsDone(gate.Manual) {
			marked.Done = append(marked.Done, gate.Manual)
		}
	}
	advice := "finish the " + textutil.Plural(len(names), "migration", "migrations") + " " + textutil.List(names)
	if len(marked.Done) == len(annotated) {
		return advice
	}
	return advice + ", and say so with " + olmobject.MarkDoneCommand(object, marked.Done)
}
