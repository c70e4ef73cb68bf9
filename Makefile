PKG ?= ./...
TESTFLAGS ?=
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
# The vendor's specifications are not ours to publish, so the checker lives beside the checkout.
WIRECHECK ?= ../shared/tools/wirecheck
PEER_TOOLS ?= ../shared/protocol/tools.json
RECORDINGS ?= ../shared/spec/recorded
WIRE_DIR := $(CURDIR)/.cache/wire

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FUZZTIME ?= 2m
BINARY ?= bin/fluig$(shell go env GOEXE)
# The last release, whose start-up the benchmarks compare with.
RELEASE := 11c80ea
RELEASE_BINARY ?= .cache/release-$(RELEASE)/fluig$(shell go env GOEXE)

.PHONY: build test cover lint compat wire bench corpus faults fuzz docs dist

build:
	CGO_ENABLED=0 go build -o bin/ ./cli/fluig

test:
	go test $(TESTFLAGS) $(PKG)

# The figure counts the library and internal, without the development tools and test helpers.
cover:
	mkdir -p .cache
	$(MAKE) test TESTFLAGS="-coverprofile=.cache/cover.out -coverpkg=./..."
	grep -vE 'go-fluig/(cli|mcp|examples|internal/dev)/' .cache/cover.out > .cache/library.out
	go tool cover -func=.cache/library.out | awk 'END { print "statement coverage: " $$3; exit $$3 + 0 < 85 }'

lint:
	$(GOLANGCI_LINT) run $(PKG)

compat:
	go test ./internal/dev/compat
	.ci/apidiff

wire:
	rm -rf "$(WIRE_DIR)" && mkdir -p "$(WIRE_DIR)"
	FLUIG_WIRE_DIR="$(WIRE_DIR)" FLUIG_PEER_TOOLS="$(abspath $(PEER_TOOLS))" FLUIG_RECORDINGS="$(abspath $(RECORDINGS))" \
		go test -count=1 -short -skip "TestFaults|TestWriteGuards|TestScripts" $(PKG)
	$(WIRECHECK) --allow .ci/wire.allow "$(WIRE_DIR)"/*.har

bench: build $(RELEASE_BINARY)
	go run ./internal/dev/bench -binary "$(BINARY)" -release "$(RELEASE_BINARY)" $(BENCH)

$(RELEASE_BINARY):
	mkdir -p "$(@D)/source" && git archive $(RELEASE) | tar -x -C "$(@D)/source"
	cd "$(@D)/source" && CGO_ENABLED=0 go build -buildvcs=false -o .. ./cli/fluig
	rm -rf "$(@D)/source"

corpus:
	go run ./internal/dev/corpus $(CORPUSFLAGS) "$(CORPUS)"

faults:
	go test -timeout 60m ./internal/catalog -run TestFaults -exhaustive

fuzz:
	.ci/fuzz $(FUZZTIME)

docs:
	go test ./cli -run TestReference -update

dist:
	go run ./internal/dev/dist -version "$(VERSION)" $(if $(TARGETS),-targets "$(TARGETS)")
