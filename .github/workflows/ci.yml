name: Test and release

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod }
      - uses: actions/setup-node@v6
        with: { node-version: 22 }
      - run: .ci/run
        env:
          SKIP_WIRE: "1" # the vendor's specifications are not in the repository

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod }
      - run: go vet ./...
      - run: go run ./cli/fluig dataset run colleague --env demo
      - run: go test -short ./fluig/... ./dataset/... ./bpm/... ./ged/... ./rm/... ./internal/base/... ./internal/files/... ./mcp/manager/...
      - run: go test -short ./cli -run 'TestSaved|TestScripts/^(windows|deploy|export|lockout|mirror|undo)$'

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, other-systems]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod }
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
