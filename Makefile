GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
CONTROLLER_GEN ?= go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
TSC ?= npx --yes --package typescript@5.9.3 tsc
GENERATED := api/v1alpha1/zz_generated.deepcopy.go internal/install/manifests docs/sluice.schema.json docs/api.md

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

IMAGE ?= sluice.dev/sluice:$(VERSION)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
FUZZTIME ?= 30s
BENCH ?= .
ROUNDS ?= 5
ARCH ?= $(shell go env GOARCH)
LINK := -s -w -X sluice.dev/sluice/internal/cli.version=$(VERSION)
BUILD := go build -ldflags '$(LINK)'

# The container image has no C library. Turning cgo off for every target lets them share one build cache.
export CGO_ENABLED := 0

.PHONY: build dist image sandbox demo test test-race chaos fuzz bench down lint generate check-generated

build:
	$(BUILD) -o bin/sluice ./cmd/sluice

dist:
	@hack/dist.sh $(VERSION) '$(LINK)' $(PLATFORMS)

# Builds the container image as an archive. `make image PUSH=1` also pushes the image.
image:
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o dist/linux-$(ARCH)/sluice ./cmd/sluice
	go run ./hack/image -binary dist/linux-$(ARCH)/sluice -arch $(ARCH) -name $(IMAGE) -archive dist/sluice-image.tar $(if $(PUSH),-push)
	@echo 'Wrote $(IMAGE) to dist/sluice-image.tar'

sandbox:
	go build -o bin/sandbox ./hack/sandbox

demo: build sandbox
	@bin/sandbox up
	@hack/demo.sh .sandbox/demo

# The traffic tests count lost requests, so they run last, with nothing else competing for the CPU. `make lint` runs go vet.
test: build sandbox
	@hack/with-sandboxes.sh go test -vet=off -count=1 -timeout 25m -parallel 6 $(TESTFLAGS) $$(go list ./... | grep -v /test/e2e/traffic)
	@hack/with-sandboxes.sh go test -vet=off -count=1 -timeout 25m -parallel 3 $(TESTFLAGS) ./test/e2e/traffic

# The packages whose own code starts goroutines or uses locks.
CONCURRENT_PACKAGES = $(sort $(dir $(shell grep -rlE --include='*.go' --exclude='*_test.go' \
	'^[[:space:]]+go [[:alpha:]]|"sync(/atomic)?"|/errgroup"' ./internal ./pkg)))

# Runs the unit tests of those packages with the race detector, which needs a C compiler. Nearly all the time goes into compiling
# the dependencies again, so inlining and debug information are off, and packages without tests are left out.
test-race:
	CGO_ENABLED=1 go test -race -gcflags='all=-l -dwarf=false' -vet=off -count=1 $(TESTFLAGS) \
		$(sort $(dir $(wildcard $(addsuffix *_test.go,$(CONCURRENT_PACKAGES)))))

# Runs all the fault-injection tests. `make test` runs only a sample of them.
chaos: build sandbox
	SLUICE_CHAOS=all go test -count=1 -timeout 60m $(TESTFLAGS) ./internal/plan ./test/mutants
	@SLUICE_CHAOS=all hack/with-sandboxes.sh go test -count=1 -timeout 60m -p 1 -parallel 8 $(TESTFLAGS) ./test/e2e/chaos ./test/e2e/pipeline
	@SLUICE_CHAOS=all hack/with-sandboxes.sh go test -count=1 -timeout 60m -p 1 -parallel 3 $(TESTFLAGS) ./test/e2e/handover ./test/e2e/traffic

fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' | sed 's|/[^/]*:func | |' | while read -r package name; do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) ./$$package || exit; done

bench: build sandbox
	@hack/with-sandboxes.sh go test -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x -timeout 0 -p 1 \
		./internal/analysis ./test/bench ./test/e2e/dashboard

down: sandbox
	@bin/sandbox down --all

lint:
	$(GOLANGCI_LINT) run
	$(TSC) --noEmit --strict --allowJs --checkJs --target es2022 --module es2022 internal/web/assets/*.js

generate:
	$(CONTROLLER_GEN) object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=internal/install/manifests
	go run ./cmd/sluice init --schema > docs/sluice.schema.json
	go run ./hack/apidoc > docs/api.md

check-generated: generate
	go mod tidy -diff
	@git diff --exit-code -- $(GENERATED) && test -z "$$(git ls-files --others -- $(GENERATED))" || \
		{ echo 'The generated files are out of date: commit what `make generate` wrote.'; exit 1; }
