version: "3"

tasks:
  build:
    desc: Build ./jatlas
    cmd: go build ./cmd/jatlas

  test:
    desc: Run the tests, with slow checks cut to a seeded slice
    cmd: go test -timeout 20m ./... {{.CLI_ARGS}}

  test:long:
    desc: Run the tests, with slow checks whole
    env:
      JATLAS_TEST_LONG: "1"
    cmd: go test -timeout 4h ./... {{.CLI_ARGS}}

  lint:
    desc: Run go vet and golangci-lint
    cmds:
      - go vet ./...
      - golangci-lint run

  bench:
    desc: Measure jatlas against its peers ("task bench -- -rows index -runs 1" narrows it)
    cmd: go run ./cmd/bench {{.CLI_ARGS}}

  dist:
    desc: Build the release archives into dist/ ("task dist -- -version 1.2.0" names the version)
    cmd: go run ./pkg/internal/dist {{.CLI_ARGS}}
