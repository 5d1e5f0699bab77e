version: "3"

tasks:
  build:
    desc: Build ./jatlas
    cmd: go build ./cmd/jatlas

  test:
    desc: Run the tests, with slow checks cut to a seeded slice
    cmd: go test -timeout 30m ./... {{.CLI_ARGS}}

  test:long:
    desc: Run the tests, with slow checks whole
    env:
      JATLAS_TEST_LONG: "1"
    cmd: go test -timeout 4h ./... {{.CLI_ARGS}}

  lint:
    desc: Run go vet, golangci-lint and lint:js
    cmds:
      - go vet ./...
      - golangci-lint run
      - task: lint:js

  lint:js:
    desc: Type-check the VS Code extension, and run ESLint on it and on all JavaScript
    dir: cmd/vscode
    cmds:
      - npm ci --ignore-scripts
      - npm run check

  vsix:
    desc: Build the VS Code extension into dist/jatlas.vsix
    dir: cmd/vscode
    cmds:
      - npm ci --ignore-scripts
      - mkdir -p ../../dist
      - npm run package -- --out ../../dist/jatlas.vsix

  bench:
    desc: Measure jatlas against its peers ("task bench -- -rows index -runs 1" narrows it)
    cmd: go run ./cmd/bench {{.CLI_ARGS}}

  dist:
    desc: Build the release archives into dist/ ("task dist -- -version 1.2.0" names the version)
    cmd: go run ./pkg/internal/dist {{.CLI_ARGS}}
