schema: olmcompat/v1
package: demo
bundles: ../bundles
image: registry.example.com/demo:v{version}
description: Demo.
icon: icon.svg
deprecated: Move to demo2.
jumps: shared
support:
  - {istio: 1.3, operator: [1.87, 2.4..2.8], note: Old.}
  - {istio: 1.30, operator: 2.6+}
streams:
  - {name: v2.4, operator: 2.5..2.17, istio: 1.22..1.24, images: {app: "registry.example.com/app:v2.4"}, maturity: alpha, note: Pinned.}
  - {name: v1.24.1, istio: 1.24.1, default: 2.7}
  - {name: v1.24.2, istio: 1.24.2, operator: 2.8+}
  - {name: v1.24-latest, latest: 1.24}
  - {name: lts, ref: v2.4}
  - {name: v1.0, retired: true}
selector:
  installsIstio: false
  images: {app: "registry.example.com/app:v{version}"}
  kinds: [App, {name: Agent, istio: 1.24+, aliases: false}]
avoid: [{operator: 2.5.0, note: Broken.}]
gates: [{to: 2.20+, from: 2.13+, note: Migrates.}]
eol: ..1.27
channels:
  - {name: stable, covers: 3}
  - name: stable-istio-{istio}
  - {name: "v{operator}", operator: 2.7+, jumps: none}
  - {name: candidate, operator: 2.8+, prereleases: true, deprecated: Use stable.}
  - {name: both, istio: [1.3, 1.30]}
  - {name: never, istio: 1.29..1.31}
defaultChannel: stable-istio-{istio}
targets: [{name: v4.16, operator: ..2.20}, v4.20, {name: v4.9, metadata: csv}]
