{kind: MeshLens, metadata: {namespace: a, name: pinned}, spec: {version: v1.2}}
---
{kind: MeshLens, metadata: {namespace: a, name: mistyped}, spec: {version: v1.20}}
