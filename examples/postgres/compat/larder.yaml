# Larder is a made-up operator that installs PostgreSQL.
schema: olmcompat/v1
package: larder
bundles: ../bundles/larder
image: registry.example.com/larder-bundle:v{version}

axes:
  - {name: postgres, title: PostgreSQL, by: major, installs: true}

# A release must suit a row for PostgreSQL, and a row for Kubernetes.
support:
  - {postgres: "14..16", operator: "1.0"}
  - {postgres: "14..17", operator: "1.1"}
  - {postgres: "15..17", operator: "2.0"}
  - {postgres: "15..18", operator: "2.1"}
  - {kubernetes: "1.28..1.30", operator: "1.0"}
  - {kubernetes: "1.28..1.31", operator: "1.1"}
  - {kubernetes: "1.30..1.33", operator: "2.0"}
  - {kubernetes: "1.32..1.34", operator: "2.1"}

# Each stream installs the major that it is named for.
streams:
  - {name: "18", operator: "2.1", images: {postgres: "registry.example.com/postgres:18"}}
  - {name: "17", operator: "1.1..2.1", images: {postgres: "registry.example.com/postgres:17"}}
  - {name: "16", operator: "1.0..2.1", images: {postgres: "registry.example.com/postgres:16"}}
  - {name: "15", operator: "1.0..2.1", images: {postgres: "registry.example.com/postgres:15"}}
  - {name: "14", operator: "1.0..1.1", images: {postgres: "registry.example.com/postgres:14"}}

selector:
  field: spec.database.version
  # An unset field gets the newest major, and keeps it when the operator is upgraded.
  defaultFrom: selector
  unset: keep

eol: "..14"

channels: [stable, "pg-{postgres}"]

# The Kubernetes rows decide which releases each of these holds.
targets: [v4.17, v4.18, v4.19, v4.20]
