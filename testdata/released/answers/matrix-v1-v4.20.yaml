---
defaultChannel: stable-istio-1.30
description: Demo.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAyIDIiPjxjaXJjbGUgY3g9IjEiIGN5PSIxIiByPSIxIi8+PC9zdmc+Cg==
  mediatype: image/svg+xml
name: demo
schema: olm.package
---
entries:
- name: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.6.0'
- name: demo.v2.7.0
  replaces: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.7.0'
- name: demo.v2.8.0
  replaces: demo.v2.7.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.0'
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.1'
name: both
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.0'
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.1'
- name: demo.v2.9.0-rc.1
  replaces: demo.v2.8.1
  skipRange: '>=2.6.0-0 <2.9.0-rc.1'
- name: demo.v2.13.0
  replaces: demo.v2.9.0-rc.1
  skipRange: '>=2.6.0-0 <2.13.0'
- name: demo.v2.20.0
  replaces: demo.v2.13.0
  skipRange: '>=2.13.0-0 <2.20.0'
- name: demo.v2.21.0
  replaces: demo.v2.20.0
  skipRange: '>=2.13.0-0 <2.21.0'
name: candidate
package: demo
schema: olm.channel
---
entries:
- name: demo.v1.87.0
  skipRange: '>=1.87.0-0 <1.87.0'
- name: demo.v2.4.0
  replaces: demo.v1.87.0
  skipRange: '>=1.87.0-0 <2.4.0'
- name: demo.v2.6.0
  replaces: demo.v2.4.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.6.0'
- name: demo.v2.7.0
  replaces: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.7.0'
- name: demo.v2.8.0
  replaces: demo.v2.7.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.0'
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.1'
- name: demo.v2.13.0
  replaces: demo.v2.8.1
  skipRange: '>=2.6.0-0 <2.13.0'
- name: demo.v2.20.0
  replaces: demo.v2.13.0
  skipRange: '>=2.13.0-0 <2.20.0'
- name: demo.v2.21.0
  replaces: demo.v2.20.0
  skipRange: '>=2.13.0-0 <2.21.0'
name: stable
package: demo
schema: olm.channel
---
entries:
- name: demo.v1.87.0
  skipRange: '>=1.87.0-0 <1.87.0'
- name: demo.v2.4.0
  replaces: demo.v1.87.0
  skipRange: '>=1.87.0-0 <2.4.0'
- name: demo.v2.6.0
  replaces: demo.v2.4.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.6.0'
- name: demo.v2.7.0
  replaces: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.7.0'
- name: demo.v2.8.0
  replaces: demo.v2.7.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.0'
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.1'
name: stable-istio-1.3
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.6.0'
- name: demo.v2.7.0
  replaces: demo.v2.6.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.7.0'
- name: demo.v2.8.0
  replaces: demo.v2.7.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.0'
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=1.87.0-0 <1.88.0-0 || >=2.4.0-0 <2.8.1'
- name: demo.v2.13.0
  replaces: demo.v2.8.1
  skipRange: '>=2.6.0-0 <2.13.0'
- name: demo.v2.20.0
  replaces: demo.v2.13.0
  skipRange: '>=2.13.0-0 <2.20.0'
- name: demo.v2.21.0
  replaces: demo.v2.20.0
  skipRange: '>=2.13.0-0 <2.21.0'
name: stable-istio-1.30
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.13.0
name: v2.13
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.20.0
name: v2.20
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.21.0
name: v2.21
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.7.0
name: v2.7
package: demo
schema: olm.channel
---
entries:
- name: demo.v2.8.0
- name: demo.v2.8.1
  replaces: demo.v2.8.0
  skipRange: '>=2.8.0 <2.8.1'
name: v2.8
package: demo
schema: olm.channel
---
image: registry.example.com/demo:v1.87.0
name: demo.v1.87.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 1.87.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.13.0
name: demo.v2.13.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.13.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.20.0
name: demo.v2.20.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.20.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.21.0
name: demo.v2.21.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.21.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.4.0
name: demo.v2.4.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.4.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.6.0
name: demo.v2.6.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.6.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.7.0
name: demo.v2.7.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.7.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.8.0
name: demo.v2.8.0
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.8.0
schema: olm.bundle
---
image: registry.example.com/demo:v2.8.1
name: demo.v2.8.1
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.8.1
schema: olm.bundle
---
image: registry.example.com/demo:v2.9.0-rc.1
name: demo.v2.9.0-rc.1
package: demo
properties:
- type: olm.gvk
  value:
    group: example.com
    kind: App
    version: v1
- type: olm.package
  value:
    packageName: demo
    version: 2.9.0-rc.1
schema: olm.bundle
---
entries:
- message: Move to demo2.
  reference:
    schema: olm.package
- message: Istio 1.3 has reached its end of life. Upgrade Istio to 1.30 and switch
    to channel stable-istio-1.30.
  reference:
    name: stable-istio-1.3
    schema: olm.channel
- message: Use stable.
  reference:
    name: candidate
    schema: olm.channel
package: demo
schema: olm.deprecations
