schema: olm.package
name: logs
defaultChannel: stable
---
schema: olm.channel
package: logs
name: stable
entries:
  - {name: logs.v5.1.0}
---
schema: olm.bundle
package: logs
name: logs.v5.1.0
image: registry.example.com/logs-bundle:v5.1.0
properties:
  - {type: olm.package, value: {packageName: logs, version: 5.1.0}}
relatedImages:
  - {image: "registry.example.com/logs-bundle:v5.1.0"}
  - {name: operator, image: "registry.example.com/logs:v5.1.0"}
