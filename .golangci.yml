version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocritic:
      # It takes every test for one of a set of characters for swapped arguments.
      disabled-checks: [argOrder]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Only the public library owes a comment on every exported name.
      - linters: [revive]
        text: "^(exported|package-comments):"
        path-except: ^pkg/
      # Tests mistype options on purpose.
      - linters: [misspell]
        path: _test\.go$

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
