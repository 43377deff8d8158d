schema: olm.package
name: certs
defaultChannel: stable-2
---
schema: olm.channel
package: certs
name: stable-1
entries:
  - {name: certs.v1.8.0}
---
schema: olm.channel
package: certs
name: stable-2
entries:
  - {name: certs.v2.0.0, replaces: certs.v1.8.0}
---
schema: olm.bundle
package: certs
name: certs.v1.8.0
image: registry.example.com/certs-bundle:v1.8.0
properties:
  - {type: olm.package, value: {packageName: certs, version: 1.8.0}}
relatedImages:
  - {image: "registry.example.com/certs-bundle:v1.8.0"}
  - {name: operator, image: "registry.example.com/certs:v1.8.0"}
---
schema: olm.bundle
package: certs
name: certs.v2.0.0
image: registry.example.com/certs-bundle:v2.0.0
properties:
  - {type: olm.package, value: {packageName: certs, version: 2.0.0}}
relatedImages:
  - {image: "registry.example.com/certs-bundle:v2.0.0"}
  - {name: operator, image: "registry.example.com/certs:v2.0.0"}
