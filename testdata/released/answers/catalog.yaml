---
defaultChannel: stable
description: MeshLens draws the traffic in an Istio mesh. It is an example, and its
  images do not exist.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAzMiAzMiIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjMjU2M2ViIiBzdHJva2Utd2lkdGg9IjMiPjxjaXJjbGUgY3g9IjEzIiBjeT0iMTMiIHI9IjkiLz48cGF0aCBkPSJNMjAgMjBsOSA5Ii8+PC9zdmc+
  mediatype: image/svg+xml
name: meshlens
schema: olm.package
---
entries:
- name: meshlens.v1.0.0
  skipRange: '>=1.0.0-0 <1.0.0'
- name: meshlens.v1.1.1
  replaces: meshlens.v1.0.0
  skipRange: '>=1.0.0-0 <1.1.1'
- name: meshlens.v1.2.0
  replaces: meshlens.v1.1.1
  skipRange: '>=1.0.0-0 <1.2.0'
- name: meshlens.v1.3.0
  replaces: meshlens.v1.2.0
  skipRange: '>=1.1.0-0 <1.3.0'
- name: meshlens.v1.4.0
  replaces: meshlens.v1.3.0
  skipRange: '>=1.1.0-0 <1.4.0'
- name: meshlens.v2.0.0
  replaces: meshlens.v1.4.0
  skipRange: '>=1.4.0-0 <2.0.0'
- name: meshlens.v2.1.0
  replaces: meshlens.v2.0.0
  skipRange: '>=1.4.0-0 <2.1.0'
name: stable
package: meshlens
schema: olm.channel
---
entries:
- name: meshlens.v1.0.0
  skipRange: '>=0.0.0-0 <1.0.0'
- name: meshlens.v1.1.1
  replaces: meshlens.v1.0.0
  skipRange: '>=0.0.0-0 <1.1.1'
- name: meshlens.v1.2.0
  replaces: meshlens.v1.1.1
  skipRange: '>=0.0.0-0 <1.2.0'
name: stable-istio-1.28
package: meshlens
schema: olm.channel
---
entries:
- name: meshlens.v1.1.1
  skipRange: '>=0.0.0-0 <1.1.1'
- name: meshlens.v1.2.0
  replaces: meshlens.v1.1.1
  skipRange: '>=0.0.0-0 <1.2.0'
- name: meshlens.v1.3.0
  replaces: meshlens.v1.2.0
  skipRange: '>=0.0.0-0 <1.3.0'
- name: meshlens.v1.4.0
  replaces: meshlens.v1.3.0
  skipRange: '>=0.0.0-0 <1.4.0'
- name: meshlens.v2.0.0
  replaces: meshlens.v1.4.0
  skipRange: '>=1.4.0-0 <2.0.0'
name: stable-istio-1.29
package: meshlens
schema: olm.channel
---
entries:
- name: meshlens.v1.4.0
  skipRange: '>=0.0.0-0 <1.4.0'
- name: meshlens.v2.0.0
  replaces: meshlens.v1.4.0
  skipRange: '>=1.4.0-0 <2.0.0'
- name: meshlens.v2.1.0
  replaces: meshlens.v2.0.0
  skipRange: '>=1.4.0-0 <2.1.0'
name: stable-istio-1.30
package: meshlens
schema: olm.channel
---
image: registry.example.com/meshlens-bundle:v1.0.0
name: meshlens.v1.0.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 1.0.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v1.0.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v1.0.0
  name: ""
- image: registry.example.com/meshlens-operator:v1.0.0
  name: operator
- image: registry.example.com/meshlens:v1.0.0
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v1.1.1
name: meshlens.v1.1.1
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 1.1.1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v1.1.1
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v1.1.1
  name: ""
- image: registry.example.com/meshlens-operator:v1.1.1
  name: operator
- image: registry.example.com/meshlens:v1.1.1
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v1.2.0
name: meshlens.v1.2.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 1.2.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v1.2.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v1.2.0
  name: ""
- image: registry.example.com/meshlens-operator:v1.2.0
  name: operator
- image: registry.example.com/meshlens:v1.2.0
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v1.3.0
name: meshlens.v1.3.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 1.3.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v1.3.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
          - urn:alm:descriptor:com.tectonic.ui:select:v1.2
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v1.3.0
  name: ""
- image: registry.example.com/meshlens-operator:v1.3.0
  name: operator
- image: registry.example.com/meshlens:v1.2.0
  name: server_v1_2
- image: registry.example.com/meshlens:v1.3.0
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v1.4.0
name: meshlens.v1.4.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 1.4.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v1.4.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
          - urn:alm:descriptor:com.tectonic.ui:select:v1.2
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v1.4.0
  name: ""
- image: registry.example.com/meshlens-operator:v1.4.0
  name: operator
- image: registry.example.com/meshlens:v1.2.0
  name: server_v1_2
- image: registry.example.com/meshlens:v1.4.0
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v2.0.0
name: meshlens.v2.0.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 2.0.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v2.0.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
          - urn:alm:descriptor:com.tectonic.ui:select:v1.2
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v2.0.0
  name: ""
- image: registry.example.com/meshlens-operator:v2.0.0
  name: operator
- image: registry.example.com/meshlens:v1.2.0
  name: server_v1_2
- image: registry.example.com/meshlens:v2.0.0
  name: server_default
schema: olm.bundle
---
image: registry.example.com/meshlens-bundle:v2.1.0
name: meshlens.v2.1.0
package: meshlens
properties:
- type: olm.gvk
  value:
    group: meshlens.example.com
    kind: MeshLens
    version: v1
- type: olm.package
  value:
    packageName: meshlens
    version: 2.1.0
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: '[{"apiVersion": "meshlens.example.com/v1", "kind": "MeshLens",
        "metadata": {"name": "main"}, "spec": {}}]'
      capabilities: Seamless Upgrades
      categories: Monitoring
      containerImage: registry.example.com/meshlens-operator:v2.1.0
      description: A dashboard for the traffic in an Istio mesh.
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: One MeshLens dashboard.
        displayName: MeshLens
        kind: MeshLens
        name: meshlenses.meshlens.example.com
        specDescriptors:
        - displayName: Version
          path: version
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:select:default
          - urn:alm:descriptor:com.tectonic.ui:select:v1.2
          - urn:alm:descriptor:com.tectonic.ui:select:v2.0
        version: v1
    description: MeshLens draws the traffic in an Istio mesh. It is an example, and
      its images do not exist.
    displayName: MeshLens
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - istio
    - dashboard
    links:
    - name: Documentation
      url: https://example.com/meshlens
    maintainers:
    - email: meshlens@example.com
      name: The olmcompat project
    minKubeVersion: 1.30.0
    provider:
      name: The olmcompat project
relatedImages:
- image: registry.example.com/meshlens-bundle:v2.1.0
  name: ""
- image: registry.example.com/meshlens-operator:v2.1.0
  name: operator
- image: registry.example.com/meshlens:v1.2.0
  name: server_v1_2
- image: registry.example.com/meshlens:v2.0.0
  name: server_v2_0
- image: registry.example.com/meshlens:v2.1.0
  name: server_default
schema: olm.bundle
---
entries:
- message: Istio 1.28 has reached its end of life. Upgrade Istio to 1.29 and switch
    to channel stable-istio-1.29.
  reference:
    name: stable-istio-1.28
    schema: olm.channel
package: meshlens
schema: olm.deprecations
