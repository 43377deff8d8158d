// Code generated from the root module by go generate. DO NOT EDIT.

package input

const (
	MaxMatrixSize   = 1 << 20
	MaxManifestSize = 32 << 20
	MaxCatalogSize  = 256 << 20
)
