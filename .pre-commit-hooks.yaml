- id: olmcompat-lint
  name: olmcompat lint
  description: Find who an OLM catalog will break. For a catalog with no matrix, set args to [--catalog, DIR].
  entry: olmcompat lint
  language: golang
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: olmcompat-generate-check
  name: olmcompat generate --check
  description: Check that the committed catalog is what the matrix generates.
  entry: olmcompat generate --check
  language: golang
  files: \.(ya?ml|json)$
  pass_filenames: false
