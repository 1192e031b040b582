version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - dupl
    - durationcheck
    - errname
    - errorlint
    - fatcontext
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - depguard
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        vector-kernels:
          files: ["!**/internal/dsp/vec/**"]
          deny:
            - pkg: github.com/tphakala/simd
              desc: go through internal/dsp/vec
        cgo:
          files: ["!**/internal/input/capture/**"]
          deny:
            - pkg: github.com/gordonklaus/portaudio
              desc: go through internal/input/capture
        stages:
          files:
            - "**/array/**"
            - "**/tdoa/**"
            - "**/ekf/**"
            - "**/cca/**"
            - "**/segment/**"
            - "**/fusion/**"
            - "**/internal/speech/**"
            - "!$test"
          deny:
            - {pkg: os, desc: a stage is plain computation}
            - {pkg: net, desc: a stage is plain computation}
            - {pkg: log, desc: a stage is plain computation}
            - {pkg: github.com/prometheus, desc: a stage is plain computation}
            - {pkg: talkerd/config, desc: a stage takes its settings as arguments}
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [talkerd]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
