export CGO_ENABLED := 0

# golangci-lint caches a finding with the path of the checkout that it was found in, and looks there for the
# nolint comment. A cache that two checkouts share gives false findings once one of them is gone.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

GOLANGCI_LINT_VERSION := v2.12.2
ACTIONLINT_VERSION := v1.7.12
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 linux/ppc64le linux/s390x darwin/amd64 darwin/arm64 windows/amd64

# The selector and the heavy tests are modules of their own, so that they add nothing to a user's go.mod.
MODULES := . pkg/selector test test/bench test/browser

CONCURRENT := ./internal/parallel ./internal/fileio ./internal/registry ./pkg/source ./pkg/fbc ./pkg/catalog \
	./pkg/preflight ./pkg/lint $(addprefix ./cmd/olmcompat/internal/,kube guard cluster publish/hub publish/image)

.PHONY: build example test test-race test-cluster test-install test-hub lint tools bench dist clean

build:
	go build -o bin/olmcompat ./cmd/olmcompat

example: build
	bin/olmcompat generate

test: build bin/opm bin/opm-sqlite bin/actionlint
	set -e; for module in $(MODULES); do (cd $$module && go test -count=1 -timeout 30m ./...); done

# The race detector needs cgo, and slows the tests down, so it runs only where goroutines share data.
test-race: build bin/opm
	CGO_ENABLED=1 go test -race -count=1 -timeout 30m $(CONCURRENT)

test-cluster:
	test/cluster/run.sh

# Each platform takes minutes to build, and these two have no code of their own.
test-install: PLATFORMS := $(filter-out linux/ppc64le linux/s390x,$(PLATFORMS))
test-install: dist
	test/install.sh

# HUB is a checkout of community-operators-prod. OPERATORS names some of its operators; the default is all.
# HUB_FLAGS may set -timeout, for one command, and -jobs.
test-hub: build
	$(if $(HUB),,$(error set HUB to a checkout of community-operators-prod))
	cd test && go run ./hub -olmcompat ../bin/olmcompat $(HUB_FLAGS) "$(abspath $(HUB))" $(OPERATORS)

lint: bin/golangci-lint
	set -e; for module in $(MODULES); do \
		(cd $$module && go build -o /dev/null ./... && go vet ./... && "$(CURDIR)/bin/golangci-lint" run --config "$(CURDIR)/.golangci.yml" ./...); \
	done

tools: bin/opm bin/opm-sqlite bin/actionlint bin/golangci-lint

bench: build bin/opm
	cd test/bench && go run . -olmcompat ../../bin/olmcompat -opm ../../bin/opm
	test/cluster/run.sh -test.run '^$$' -test.bench Guard -test.benchtime 1x

dist:
	.ci/dist "$(VERSION)" $(PLATFORMS)

clean:
	rm -rf bin dist

bin/opm: test/tools/go.mod
	cd test/tools && go build -tags containers_image_openpgp,json1 -o ../../$@ github.com/operator-framework/operator-registry/cmd/opm

# OperatorHub.io builds its index in SQLite, which takes cgo.
bin/opm-sqlite: test/tools/go.mod
	cd test/tools && CGO_ENABLED=1 go build -tags containers_image_openpgp,json1 -o ../../$@ github.com/operator-framework/operator-registry/cmd/opm

bin/actionlint:
	GOBIN="$(CURDIR)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

bin/golangci-lint:
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
