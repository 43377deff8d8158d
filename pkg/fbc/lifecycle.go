package fbc

// SchemaLifecycle is that of the [Other] from which OpenShift's console reads a package's dates.
const SchemaLifecycle = "io.openshift.operators.lifecycles.v1alpha1"

// IsLifecycleOf reports whether the object holds a package's dates.
func (o Other) IsLifecycleOf(pkg string) bool { return o.Schema == SchemaLifecycle && o.Package == pkg }
