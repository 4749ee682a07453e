version: "2"

run:
  build-tags: [matrix, manpages]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Fix changes its receiver, and returns it only for chaining.
      exclude-functions: ["(*ferry/internal/fault.Error).Fix"]
    errorlint:
      # io.Reader's contract is to return io.EOF itself.
      comparison: false
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: \.Skip(f|Now)?$
          pkg: ^testing$
          msg: use harness.Slow, harness.NeedTool or harness.Lacking, so that no test is skipped with CI=true
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Unchecked Close, Remove and Print.
    presets: [std-error-handling]
    rules:
      - path: ^test/harness/need\.go$
        linters: [forbidigo]
      # Tests feed in typos on purpose.
      - path: _test\.go
        linters: [misspell]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
