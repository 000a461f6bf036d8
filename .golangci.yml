version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    misspell:
      mode: restricted # comments alone
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
  exclusions:
    presets:
      - std-error-handling # Close, Flush, os.Remove and prints

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
