# The checks share one build cache and the browser tests share the cores, so -j is not heeded.
.NOTPARALLEL:
.DEFAULT_GOAL := help

# A version that conda-forge has built, as compiling the linter takes minutes.
LINTER_VERSION := 2.12.2
LINTER_HOME := $(CURDIR)/.tools/golangci-lint-$(LINTER_VERSION)
LINTER := .tools/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
NPM_BIN := node_modules/.bin

# The race detector needs cgo, and cgo needs a C compiler. `make test RACE=` does without.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null 2>&1 && echo -race)

# With it, all the browser tests would not fit into CI's time. These packages get it there, and `make race` does the rest.
RACED := ./internal/cdp ./internal/bridge ./internal/vault
# The linter has vetted the code.
GO_TEST := go test -vet=off -parallel 3 -timeout 60m
# Some of its tests have steps that time out within milliseconds, so it runs after the other packages.
E2E := rote/internal/e2e

.PHONY: help demo build dist test suites race bench soak fuzz lint generate fresh need-browser need-npm-packages need-postgres need-seaweedfs

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

demo: need-browser build ## Watch Rote key a CSV file into a web form
	bin/rote demo

build: ## Build bin/rote
	CGO_ENABLED=0 go build -o bin/rote ./cmd/rote

dist: ## Build the archives of a release into dist/
	rm -rf dist
	go run ./internal/dist $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

# The linters take minutes on a fresh machine. They get the processor time that the tests leave idle.
test: need-browser need-npm-packages need-postgres need-seaweedfs fresh ## Run every check and test
	@mkdir -p .tools; nice -n 19 $(MAKE) lint >.tools/lint.log 2>&1 & linting=$$!; \
	$(MAKE) suites; tested=$$?; \
	wait $$linting; linted=$$?; cat .tools/lint.log; exit $$((tested || linted))

suites:
	$(GO_TEST) -p 3 $(filter-out $(E2E),$(shell go list ./...))
	$(GO_TEST) $(E2E)
	$(if $(RACE),$(GO_TEST) $(RACE) $(RACED))

race: need-browser need-npm-packages need-postgres need-seaweedfs ## Run every test with the race detector
	$(GO_TEST) -p 1 -race ./...

bench: need-browser need-npm-packages need-postgres ## Compare Rote's speed with Playwright's
	go test ./internal/e2e -run '^$$' -bench . -skip BenchmarkTests -benchtime 5x -timeout 60m
	go test ./internal/e2e -run '^$$' -bench BenchmarkTests -benchtime 1x -timeout 60m

soak: need-browser ## Watch memory, goroutines, tabs and processes over 10,000 rows and 5,000 tool calls, and use a page of 200,000 elements (Linux)
	go test ./internal/e2e -run TestSoak -v -timeout 3h -soak.rows 10000 -soak.calls 5000 -soak.elements 200000

fuzz: ## Fuzz each reader of untrusted input for a minute
	grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ target; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime 1m -fuzzminimizetime 1x || exit 1; done

lint: need-npm-packages $(LINTER) ## Check the format, style and types of the Go and TypeScript code
	$(LINTER) run ./...
	$(NPM_BIN)/biome ci --error-on-warnings
	$(NPM_BIN)/tsc -p ts/page
	$(NPM_BIN)/tsc -p ts/extension
	$(NPM_BIN)/tsc -p ts/overlay
	$(NPM_BIN)/tsc -p ts/web
	$(NPM_BIN)/tsc -p ts/scenes
	$(NPM_BIN)/tsc -p ts/e2e
	$(NPM_BIN)/tsc -p ts/accuracy

generate: ## Rewrite the generated files
	go generate ./internal/gen/pages ./internal/gen

fresh: ## Check that the generated files are up to date
	go run ./internal/gen/pages -check
	go run ./internal/gen -check

need-browser:
	@sh scripts/need.sh browser

need-npm-packages:
	@sh scripts/need.sh npm-packages

need-postgres:
	@sh scripts/need.sh postgres

need-seaweedfs:
	@sh scripts/need.sh seaweedfs

$(LINTER):
	@echo "Installing golangci-lint $(LINTER_VERSION) into .tools/. Without micromamba this takes a few minutes, once."
	command -v micromamba >/dev/null && \
		micromamba create --yes --quiet --prefix "$(LINTER_HOME)" --override-channels --channel conda-forge golangci-lint=$(LINTER_VERSION) || \
		GOBIN="$(LINTER_HOME)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)
