version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [substituters] # a setting of Nix
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
