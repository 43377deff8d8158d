version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gochecknoinits, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Messages to a terminal; a file's content is checked when its writer is flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      reformat-tags: false
      chain-split-dots: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
