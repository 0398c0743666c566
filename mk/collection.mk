# The Ansible collection, its reference pages, and the packages that carry it.

PREFIX ?= /usr/local
# Platforms as GOOS_GOARCH. `build` and `install` add them to this machine's; `dist` packages only them.
PLATFORMS ?=
DIST ?= dist

NATIVE = $(shell go env GOHOSTOS)_$(shell go env GOHOSTARCH)
FOREIGN = $(filter-out $(NATIVE),$(PLATFORMS))
DIST_PLATFORMS := $(or $(PLATFORMS),linux_amd64 linux_arm64 darwin_amd64 darwin_arm64)

MKCOLLECTION = go run -trimpath ./cmd/mkcollection
platform_flags = $(foreach platform,$(1),-platform $(platform)=build/platforms/$(platform))
MKCOLLECTION_HERE = $(MKCOLLECTION) -platform $(NATIVE)=bin $(call platform_flags,$(FOREIGN))

.PHONY: collection foreign-binaries docs docs-check install dist

build: collection

collection: binaries foreign-binaries
	$(MKCOLLECTION_HERE) collection build/collections $(MODULES)

foreign-binaries: $(addprefix build/platforms/,$(PLATFORMS))

build/platforms/%: $(MAINS) FORCE
	GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) \
		$(GO_BUILD) -o $@/ $(PROGRAMS)

docs: binaries ## Write the module reference in docs/modules
	$(MKCOLLECTION_HERE) docs docs/modules $(MODULES)

docs-check: binaries ## Fail if that reference is stale
	$(MKCOLLECTION_HERE) docs-check docs/modules $(MODULES)

# The shell leaves the ~ of PREFIX=~/.local alone in a make argument.
install: binaries foreign-binaries ## Install under PREFIX (default /usr/local)
	$(MKCOLLECTION_HERE) install "$(DESTDIR)$(PREFIX:~/%=$(HOME)/%)" $(MODULES)

dist: binaries $(addprefix build/platforms/,$(DIST_PLATFORMS)) ## Write archives, the collection tarball and checksums to dist/ (PLATFORMS= picks systems)
	$(MKCOLLECTION) $(call platform_flags,$(DIST_PLATFORMS)) dist "$(DIST)" $(MODULES)
