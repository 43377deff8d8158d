# MeshLens is a made-up dashboard for Istio, here to show what a matrix says.
schema: olmcompat/v1
package: meshlens
bundles: ../bundles/meshlens
image: registry.example.com/meshlens-bundle:v{version}

# What each release works with while spec.version is unset.
support:
  - {istio: "1.28", operator: "1.0..1.2"}
  - {istio: "1.29", operator: "1.1..2.0"}
  - {istio: "1.30", operator: "1.4+", note: Ambient mode needs 2.0 or later.}

# The other values of spec.version, for users who stay on an older Istio.
streams:
  - name: v1.2
    operator: "1.3+"
    istio: "1.28..1.29"
    images: {server: "registry.example.com/meshlens:v1.2.0"}
  - name: v2.0
    operator: "2.1+"
    istio: "1.29..1.30"
    images: {server: "registry.example.com/meshlens:v2.0.0"}

selector:
  defaultFrom: selector
  images: {server: "registry.example.com/meshlens:v{version}"}

avoid:
  - {operator: "1.1.0", note: Leaks memory in large meshes.}

gates:
  - {to: "2.0+", from: "1.4+", note: 1.4 migrates saved dashboards.}

eol: "..1.28"

channels:
  - name: stable
    covers: 3
  - name: stable-istio-{istio}
defaultChannel: stable
