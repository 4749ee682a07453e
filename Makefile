DESCRIBE := git describe --always --dirty --abbrev=12
VERSION ?= $(shell $(DESCRIBE) --tags --match 'v[0-9]*' --match '[0-9]*' 2>/dev/null || echo development)
COMMIT ?= $(shell $(DESCRIBE) --exclude '*' 2>/dev/null)
# Without git, the first day that a zip file can record.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --no-show-signature --format=%ct 2>/dev/null || echo 315532800)

# Locks pin the installers' digests, so one commit must give the same bytes in every checkout.
GO := CGO_ENABLED=0 GOAMD64=v1 GOARM64=v8.0 go
BUILD := $(GO) build -trimpath -buildvcs=false -ldflags '-s -w -X ferry/internal/cli.Version=$(VERSION) -X ferry/internal/cli.commit=$(COMMIT)'
RELEASE = umask 022 && SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) TZ=UTC $(GO) run -trimpath ./release

PREFIX ?= /usr/local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
INSTALLERS := bin/ferry-install-linux-amd64 bin/ferry-install-linux-arm64
VULNDB ?= https://vuln.go.dev

GOLANGCI_VERSION := 2.12.2
RUFF_VERSION := 0.16.10
MYPY_VERSION := 1.20.2
NFPM_VERSION := 2.45.2
GOVULNCHECK_VERSION := 1.10.0
NFPM := .tools/nfpm-$(NFPM_VERSION)/nfpm
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)
PYTHON_LINT := .tools/ruff-$(RUFF_VERSION)-mypy-$(MYPY_VERSION)
PYTHON_FILES = $(shell find internal examples -name '*.py' -not -path '*/testdata/*')

# Tests that boot labs or start JVMs would starve each other, so packages run one at a time.
TEST := go test -p 1 -count=1

.PHONY: build install release demo lint vulncheck test matrix bench lab-up lab-down packages FORCE
.NOTPARALLEL:

build: $(INSTALLERS)
	$(BUILD) -o bin/ferry-bundle ./cmd/bundle
	GOOS=linux $(BUILD) -o bin/ferry-install ./cmd/install

# bin/ferry-PROGRAM-OS-ARCH. The Go tool knows whether it is up to date.
part = $(word $1,$(subst -, ,$*))
bin/ferry-%: FORCE
	GOOS=$(call part,2) GOARCH=$(call part,3) $(BUILD) -o $@ ./cmd/$(call part,1)

# Not every shell expands the tilde in PREFIX=~/.local.
install: build
	$(RELEASE) install "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

release: $(INSTALLERS) $(PLATFORMS:%=bin/ferry-bundle-%) $(NFPM)
	rm -rf dist/release
	$(RELEASE) -version '$(VERSION)' -nfpm $(NFPM) pack dist/release $(PLATFORMS)

demo: build
	examples/demo/run.sh

# golangci-lint caches findings by content but with absolute paths, and reads nolint comments from those
# paths. A cache shared with another checkout would give false failures and false passes.
lint: packages $(GOLANGCI)/bin/golangci-lint $(PYTHON_LINT)/bin/mypy
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/golangci-cache" $(GOLANGCI)/bin/golangci-lint run --allow-serial-runners ./...
	$(PYTHON_LINT)/bin/ruff check --config .ci/ruff.toml $(PYTHON_FILES)
	$(PYTHON_LINT)/bin/ruff format --config .ci/ruff.toml --diff $(PYTHON_FILES)
	$(PYTHON_LINT)/bin/mypy --config-file .ci/mypy.ini $(PYTHON_FILES)

# A step of the release procedure. It is the only target that contacts the vulnerability database.
vulncheck:
	@CGO_ENABLED=0 .ci/vulncheck '$(VULNDB)' go run golang.org/x/vuln/cmd/govulncheck@v$(GOVULNCHECK_VERSION) -db '$(VULNDB)' ./cmd/...

test: lint
	@go run ./test/lab/cmd/lab check
	$(TEST) -timeout 60m ./...

matrix: packages demo
	$(TEST) -timeout 6h -tags matrix ./...

# make bench BENCH="verify-vs-openssl breadth" RUNS=1 runs a part; BENCH=help lists the names.
RUNS ?= 3
bench: packages build
	@.ci/install-packages bench/packages.txt
	CGO_ENABLED=0 go build -o bin/bench ./bench
	bin/bench -runs $(RUNS) $(BENCH)

lab-up: packages build
	@go run ./test/lab/cmd/lab up

lab-down:
	@go run ./test/lab/cmd/lab down

packages:
	@.ci/install-packages

# conda-forge's build arrives in seconds; compiling takes minutes.
$(GOLANGCI)/bin/golangci-lint:
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix $(abspath $(GOLANGCI)) --channel conda-forge golangci-lint=$(GOLANGCI_VERSION)
else
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)
endif

$(PYTHON_LINT)/bin/mypy:
	python3 -m venv $(PYTHON_LINT)
	$(PYTHON_LINT)/bin/pip install --quiet ruff==$(RUFF_VERSION) mypy==$(MYPY_VERSION)

$(NFPM):
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v$(NFPM_VERSION)
