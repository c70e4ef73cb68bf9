version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - nilerr
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Listener).Close
        - (*os.File).Close
        - (*github.com/xuri/excelize/v2.File).Close
        - (*github.com/xuri/excelize/v2.Rows).Close
        - (*os.Root).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
      # Messages start with names such as Fluig and RM.
      checks: [all, -ST1005]
  exclusions:
    rules:
      # The stand-in's errors are Fluig's own sentences.
      - path: fluig/fluigtest/
        text: "^error-strings"
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
