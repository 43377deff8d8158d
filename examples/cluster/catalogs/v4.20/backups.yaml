schema: olm.package
name: backups
defaultChannel: stable
---
schema: olm.channel
package: backups
name: stable
entries:
  - {name: backups.v2.4.0}
  - {name: backups.v2.5.0, replaces: backups.v2.4.0}
---
schema: olm.bundle
package: backups
name: backups.v2.4.0
image: registry.example.com/backups-bundle:v2.4.0
properties:
  - {type: olm.package, value: {packageName: backups, version: 2.4.0}}
relatedImages:
  - {image: "registry.example.com/backups-bundle:v2.4.0"}
  - {name: operator, image: "registry.example.com/backups:v2.4.0"}
---
schema: olm.bundle
package: backups
name: backups.v2.5.0
image: registry.example.com/backups-bundle:v2.5.0
properties:
  - {type: olm.package, value: {packageName: backups, version: 2.5.0}}
relatedImages:
  - {image: "registry.example.com/backups-bundle:v2.5.0"}
  - {name: operator, image: "registry.example.com/backups:v2.5.0"}
