# The Ansible collection, its reference pages, and the packages that carry it.

PREFIX ?= /usr/local
# Platforms as GOOS_GOARCH. `build` and `install` add them to this machine's; `dist` packages only them.
PLATFORMS ?=
DIST ?= dist

NATIVE = $(shell go env GOHOSTOS)_$(shell go env GOHOSTARCH)
FOREIGN = $(filter-out $(NATIVE),$(PLATFORMS))
DIST_PLATFORMS := $(or $(PLATFORMS),linux_amd64 linux_arm64 darwin_amd64 darwin_arm64)
# Galaxy takes 20 MB, which is two platforms.
TARBALL_PLATFORMS := $(or $(PLATFORMS),linux_amd64 linux_arm64)

MKCOLLECTION = go run -trimpath ./tools/mkcollection
platform_flags = $(foreach platform,$(1),-platform $(platform)=build/platforms/$(platform)/ansible-go-aws)
MKCOLLECTION_HERE = $(MKCOLLECTION) -platform $(NATIVE)=bin/ansible-go-aws $(call platform_flags,$(FOREIGN))
HATCHLING := build/tools/hatchling

.PHONY: collection executables docs docs-check install dist hatchling

build: collection

collection: executables
	$(MKCOLLECTION_HERE) collection build/collections

executables: bin/ansible-go-aws $(addprefix build/platforms/,$(PLATFORMS))

build/platforms/%: FORCE
	GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) $(GO_BUILD) -o $@/ ./cmd/ansible-go-aws

docs: ## Write docs/modules and docs/differences.md
	$(MKCOLLECTION) docs docs

docs-check: ## Fail if those are stale
	$(MKCOLLECTION) docs-check docs

# The shell leaves the ~ of PREFIX=~/.local alone in a make argument.
install: executables ## Install under PREFIX (default /usr/local)
	$(MKCOLLECTION_HERE) install "$(DESTDIR)$(PREFIX:~/%=$(HOME)/%)"

dist: hatchling $(addprefix build/platforms/,$(DIST_PLATFORMS)) ## Write wheels, archives, the collection tarball and checksums to dist/ (PLATFORMS= picks systems)
	for platform in $(DIST_PLATFORMS); do \
		ANSIBLEGO_PLATFORM=$$platform $(HATCHLING)/bin/python -m hatchling build --target wheel --directory "$(DIST)" || exit; \
	done
	$(MKCOLLECTION) $(call platform_flags,$(DIST_PLATFORMS)) archives "$(DIST)"
	$(MKCOLLECTION) $(call platform_flags,$(TARBALL_PLATFORMS)) tarball "$(DIST)"
	$(MKCOLLECTION) checksums "$(DIST)"

hatchling:
	@scripts/venv $(HATCHLING) $(PYTHON) requirements/wheel.txt
