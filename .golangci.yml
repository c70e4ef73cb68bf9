version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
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
        - (io/fs.File).Close
        - (*archive/zip.ReadCloser).Close
        - (*github.com/xuri/excelize/v2.File).Close
        - (*github.com/xuri/excelize/v2.Rows).Close
        - (*os.Root).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
      # These are open sets, of which a switch picks a few.
      ignore-enum-types: "fluig\\.Code$|reflect\\.Kind$|jsontext\\.Kind$|token\\.Token$"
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
