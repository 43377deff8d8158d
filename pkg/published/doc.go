// Package published reads what an operator has already published, so that new releases can be added to it
// without changing an upgrade that subscribers rely on.
//
// The hubs (OperatorHub.io and OpenShift's community catalog) keep a package in one of three forms, and
// [Open] accepts each:
//
//   - Rendered file-based catalogs, often one for each OpenShift version. They are read as they are.
//   - Catalog templates, basic or semver, which name each bundle only by its image.
//   - Bundle folders alone. The hub then works out the channels from the bundles' annotations, and the edges
//     from their CSVs or their version order. [HubIndex] predicts the result.
//
// The last two are not catalogs yet. [Location.Derive] turns them into catalogs once the package's bundles have
// been read.
//
// The package also has the operations that edit a published channel safely. [RemoveEntries] removes entries and
// passes their edges on, and [WidenSkipRange] extends a skipRange without rewriting it.
package published
