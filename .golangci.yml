version: "2"
run:
  build-tags: [vulkan]
  timeout: 15m
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Printing is checked where the writer is flushed, and these Closes follow reading only.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
        - (*github.com/vkann/vkann/nets.Device).Close
        - (*github.com/vkann/vkann/vk.Device).Close
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
