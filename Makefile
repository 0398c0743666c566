# `make help` lists the targets.

# The interpreter of .venv. It decides which ansible-core is the newest that can be installed.
PYTHON ?= python3
# Interpreters for `make test-compat`: Ansible 2.9 stops at Python 3.11, and the newest core starts at 3.13.
OLD_PYTHON ?= python3.11
NEW_PYTHON ?= python3.13

export CGO_ENABLED := 0
# tools/hatch_build.py builds the wheel's executable with the same flags. Closer functions save 0.2 MB.
GO_LDFLAGS := -s -w -buildid= -funcalign=16
GO_BUILD = go build -trimpath -buildvcs=false -ldflags '$(GO_LDFLAGS)'
MODULES := $(patsubst modules/%/module.go,%,$(wildcard modules/*/module.go))
# The generated main of each standalone binary. The underscore keeps them out of ./...
MAINS := $(MODULES:%=build/_mains/%/main.go)

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := build/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

ANSIBLE_VERSIONS := 2.9 2.16 newest
# Four workers even on two cores, since many tests wait on the real clock.
PYTEST = .venv/bin/pytest --numprocesses 4 --dist worksteal $(PYTEST_ARGS)

.DEFAULT_GOAL := build
.PHONY: build binaries demo sandbox test test-go test-python test-compat test-extras lint lint-go lint-python
.PHONY: $(addprefix test-on-,$(ANSIBLE_VERSIONS)) venv venv-2.9 venv-2.16 venv-newest venv-full clean help FORCE

build: binaries ## Build every module and ansible-go-aws into bin/ (one of them: make bin/ec2_asg)

binaries: $(MAINS)
	$(GO_BUILD) -o bin/ $(MODULES:%=./build/_mains/%)

$(MAINS): build/_mains/%/main.go: mk/main.go.in
	@mkdir -p $(@D)
	@sed 's/NAME/$*/' $< >$@

# Go's own cache decides what is stale.
$(addprefix bin/,$(MODULES)): bin/%: build/_mains/%/main.go FORCE
	$(GO_BUILD) -o $@ ./build/_mains/$*

bin/ansible-go-aws: FORCE
	$(GO_BUILD) -o $@ ./cmd/ansible-go-aws

demo: build build/fakeaws venv ## Take a cluster through its life, build a web tier, and make a good and a bad rollout, in an emulated AWS on loopback
	@.venv/bin/python -m tools.demo build/fakeaws

sandbox: build build/fakeaws venv ## Open a shell in the emulated AWS account that the guides use
	@.venv/bin/python -m tools.sandbox --boot 4s

build/fakeaws: FORCE
	$(GO_BUILD) -o $@ ./tests/fakeaws

test: test-go test-python ## Run the Go tests, then the binaries, playbooks and ansible-test targets against moto

test-go:
	go test -trimpath ./...

test-python: build venv
	$(PYTEST) tests --ignore tests/compat

test-compat: $(addprefix test-on-,$(ANSIBLE_VERSIONS)) test-extras ## Run the playbook tests on old and new Ansible, and those that need SSH, sudo or the Python modules

$(addprefix test-on-,$(ANSIBLE_VERSIONS)): test-on-%: build venv venv-%
	TEST_ANSIBLE=.venv-$* $(PYTEST) tests/playbooks tests/ansible

test-extras: build venv $(addprefix venv-,$(ANSIBLE_VERSIONS)) venv-full
	TEST_ANSIBLE=.venv-newest $(PYTEST) tests/compat

lint: lint-go lint-python ## Run golangci-lint, ruff and mypy

# With -trimpath the linter reuses the packages that the build compiled.
lint-go: $(GOLANGCI_LINT)
	GOFLAGS=-trimpath $(GOLANGCI_LINT) run

lint-python: venv
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

venv: ## Install ansible-core, moto and the test tools into .venv (PYTHON= picks the interpreter)
	@scripts/venv .venv $(PYTHON) requirements/dev.txt

venv-2.9 venv-2.16: venv-%:
	@scripts/venv .venv-$* $(OLD_PYTHON) requirements/$*.txt

venv-newest venv-full: venv-%:
	@scripts/venv .venv-$* $(NEW_PYTHON) requirements/$*.txt

clean: ## Remove everything that make wrote
	rm -rf bin build dist .venv .venv-*

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(wildcard mk/*.mk)
