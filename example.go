// Package olmcompat holds the example projects. The library is under pkg/.
package olmcompat

import (
	"embed"
	"io/fs"
)

// Only a package at the root can embed these folders.
var (
	//go:embed compat bundles
	example embed.FS
	//go:embed examples/postgres
	postgres embed.FS
	//go:embed examples/cluster
	cluster embed.FS
)

// Example returns the matrix and bundles of MeshLens, a made-up operator that finds Istio running.
func Example() fs.FS { return example }

// PostgresExample returns those of Larder, a made-up operator that installs PostgreSQL.
func PostgresExample() fs.FS {
	project, _ := fs.Sub(postgres, "examples/postgres") // the name is valid
	return project
}

// ClusterExample returns the dump of a made-up OpenShift cluster, and its catalogs for two OpenShift versions.
func ClusterExample() fs.FS {
	files, _ := fs.Sub(cluster, "examples/cluster") // the name is valid
	return files
}
