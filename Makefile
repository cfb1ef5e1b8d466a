PREFIX ?= /usr/local
# Extra flags for every Swift build, and for the test run: make test TEST_FLAGS='--filter Cookie'
SWIFT_FLAGS ?=
TEST_FLAGS ?=
# Which parts of the benchmark to run; all by default.
SECTIONS ?=
# How long to fuzz each target, and which; all by default.
FUZZ_SECONDS ?= 180
FUZZ_TARGETS ?=
# How many cases the soak runs, and the seed of the first.
SOAK_CASES ?= 1000
SOAK_SEED ?= 0
# The prefix of a libcurl to use in place of the system's, with the OpenSSL that it links.
LIBCURL ?=

BINARY := .build/release/ipcurl
DEBUG_BINARY := .build/debug/ipcurl
ifneq ($(LIBCURL),)
BINARY := .build/libcurl/release/ipcurl
LIBCURL_FLAGS := --scratch-path .build/libcurl -Xcc -I$(abspath $(LIBCURL))/include \
	-Xlinker -L$(abspath $(LIBCURL))/lib -Xlinker -rpath=$(abspath $(LIBCURL))/lib
endif
STATIC_BUILD := .build/static
ASAN_BUILD := .build/asan
LAB_TOOL := .build/debug/LabTool
ISOLATED := IPCURL_BINARY="$(CURDIR)/$(BINARY)" scripts/isolate

# A flag that skips the end-to-end suites in these folders and files.
skip = --skip '^EndToEndTests\.($(shell cd Tests/EndToEndTests && \
	find $(1) -name '*Tests.swift' -exec basename -s .swift {} + | paste -s -d '|'))/'
# What the repeated runs leave out. docs/testing.md gives the reasons.
NOT_IN_STATIC := Lab
NOT_IN_WARM := Lab Warm Diagnostics Download ProxyServer IPCurlCLI/Options/CoverageTests.swift
NOT_IN_ASAN := Lab IPCurlCLI/Help IPCurlCLI/Options/CoverageTests.swift

BUILD_PACKAGES := binutils ca-certificates libcurl4-openssl-dev libhttp-parser-dev libidn2-dev \
	libnghttp2-dev libpcre2-dev libpsl-dev libssl-dev libyajl-dev pkg-config
LAB_PACKAGES := apache2-bin aria2 attr busybox cmark-gfm curl dnsdist faketime git iproute2 krb5-admin-server krb5-kdc krb5-user \
	nginx-light openssl prometheus python3-pip strace time tinyproxy-bin unbound valgrind wget

# What the static build links besides, and the tools that fetch, compile and order the rest.
STATIC_LIBRARY_PACKAGES := libbrotli-dev libunistring-dev libzstd-dev zlib1g-dev
STATIC_TOOL_PACKAGES := debian-archive-keyring dpkg-dev gcc nghttp2-server openssl patchutils perl valgrind

LINT_PACKAGES := mandoc shellcheck

# The packages that are linked into the programs, and whose licences go with them.
LINKED_PACKAGES := libhttp-parser-dev libpcre2-dev libyajl-dev

# What the binary and the tests load. The tree's own curl brings libcurl.
RUN_PACKAGES := ca-certificates libhttp-parser2.9 libpcre2-8-0 libxml2
DEBIAN13_TREE := .build/debian13

BIN_DIR = $(DESTDIR)$(PREFIX)/bin
SHARE_DIR = $(DESTDIR)$(PREFIX)/share
DOC_DIR = $(SHARE_DIR)/doc/ipcurl
MANUAL_DIR = $(SHARE_DIR)/man/man1
BASH_DIR = $(SHARE_DIR)/bash-completion/completions
FISH_DIR = $(SHARE_DIR)/fish/vendor_completions.d
# Debian's zsh searches a different directory under /usr than under /usr/local.
ZSH_DIR = $(SHARE_DIR)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

.PHONY: build test test-warm test-asan test-debian13 test-static fuzz lint generate demo bench soak install \
	uninstall deb dist static static-libraries static-programs ci-packages lab-packages lab-tool \
	test-programs
# SwiftPM allows one build at a time in a directory.
.NOTPARALLEL:

build:
	@scripts/install-packages $(BUILD_PACKAGES)
	for product in ipcurl ipcurl-warm; do \
		swift build -c release --product $$product --static-swift-stdlib --disable-local-rpath \
			$(LIBCURL_FLAGS) $(SWIFT_FLAGS) || exit; \
	done

# A system's OpenSSL settings can choose a slow curve, which doubles the cost of a request.
test test-warm test-asan bench: export LAB_OPENSSL_CONF ?= /dev/null

test: build test-programs
	$(ISOLATED) swift test --skip-build $(TEST_FLAGS)

test-warm: build test-programs
	IPCURL_BINARY="$(CURDIR)/$(BINARY)-warm" scripts/isolate swift test --skip-build \
		--skip '^UnitTests\.' $(call skip,$(NOT_IN_WARM)) $(TEST_FLAGS)

# This is a debug build, so Swift also checks exclusive access to memory. The unit tests are part of
# it, without XCTest's runner, which leaks. The end-to-end tests run from their usual build.
test-asan: test-programs
	IPCURL_UNIT_TESTS_ONLY=1 swift build --build-tests --sanitize=address \
		--scratch-path $(ASAN_BUILD) $(SWIFT_FLAGS)
	IPCURL_UNIT_TESTS_ONLY=1 SWIFT_BACKTRACE=enable=no scripts/isolate swift test --skip-build \
		--sanitize=address --scratch-path $(ASAN_BUILD) --disable-xctest --filter '^UnitTests\.'
	IPCURL_BINARY="$(CURDIR)/$(ASAN_BUILD)/debug/ipcurl" scripts/check-asan-reports \
		scripts/isolate swift test --skip-build --skip '^UnitTests\.' $(call skip,$(NOT_IN_ASAN)) \
		$(TEST_FLAGS)

# The binary and the tests are built here, and run on the libraries and servers of that tree.
test-debian13: build
	@scripts/install-packages debootstrap
	swift build --build-tests $(SWIFT_FLAGS)
	scripts/in-debian13 "$(DEBIAN13_TREE)" "$(LAB_PACKAGES) $(RUN_PACKAGES)" \
		env $(ISOLATED) .build/debug/ipcurlPackageTests.xctest --testing-library swift-testing \
		--skip '^UnitTests\.' $(TEST_FLAGS)

test-static: static-programs test-programs
	IPCURL_BINARY="$(CURDIR)/$(STATIC_BUILD)/bin/ipcurl" scripts/isolate swift test --skip-build \
		--skip '^UnitTests\.' $(call skip,$(NOT_IN_STATIC)) $(TEST_FLAGS)
	$(if $(TEST_FLAGS),,scripts/curl-suites $(STATIC_BUILD)/bin/ipcurl)

fuzz:
	@scripts/install-packages $(BUILD_PACKAGES)
	scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint:
	@scripts/install-packages $(BUILD_PACKAGES) $(LINT_PACKAGES)
	swift format lint --strict --recursive --parallel Package.swift Sources Tests
	shellcheck scripts/* .ci/run $$(find packaging/static -type f -executable)
	shellcheck --shell=bash completions/ipcurl.bash
	mandoc -Tlint man/ipcurl.1
	swift build --product ipcurl $(SWIFT_FLAGS)
	scripts/check-layers

# The manual and the completions come from the option table.
generate:
	swift build --product ipcurl $(SWIFT_FLAGS)
	$(DEBUG_BINARY) -q --generate man >man/ipcurl.1
	$(DEBUG_BINARY) -q --generate bash >completions/ipcurl.bash
	$(DEBUG_BINARY) -q --generate zsh >completions/_ipcurl
	$(DEBUG_BINARY) -q --generate fish >completions/ipcurl.fish

demo: lab-tool
	@$(ISOLATED) $(LAB_TOOL) demo

# It times copies that are made as users make them, because how a file was written changes how quickly
# it starts.
bench: lab-tool static
	@install -D -t .build/bench $(BINARY) $(BINARY)-warm
	@mkdir -p .build/bench/static
	@tar -xzf .build/ipcurl-$$(scripts/version $(BINARY))-$$(uname -m)-static.tar.gz -C .build/bench/static \
		--strip-components=1
	@IPCURL_BINARY="$(CURDIR)/.build/bench/ipcurl" \
		IPCURL_STATIC_BINARY="$(CURDIR)/.build/bench/static/bin/ipcurl" \
		IPCURL_STATIC_LIBRARIES="$(CURDIR)/$(STATIC_BUILD)" scripts/isolate $(LAB_TOOL) bench $(SECTIONS)

soak: lab-tool
	@$(ISOLATED) $(LAB_TOOL) soak $(SOAK_CASES) $(SOAK_SEED)

# "sudo make install" has no swift on its path, so there it takes the binary that was built.
install: $(if $(shell command -v swift),build)
	@test -x $(BINARY) || { echo "Run 'make build' first." >&2; exit 1; }
	install -D -s -m 755 -t "$(BIN_DIR)" $(BINARY) $(BINARY)-warm
	install -D -m 644 -t "$(MANUAL_DIR)" man/ipcurl.1
	install -D -m 644 completions/ipcurl.bash "$(BASH_DIR)/ipcurl"
	install -D -m 644 -t "$(ZSH_DIR)" completions/_ipcurl
	install -D -m 644 -t "$(FISH_DIR)" completions/ipcurl.fish
	ln -sf ipcurl.1 "$(MANUAL_DIR)/ipcurl-warm.1"
	ln -sf ipcurl "$(BASH_DIR)/ipcurl-warm"
	ln -sf ipcurl.fish "$(FISH_DIR)/ipcurl-warm.fish"
	install -D -m 644 -t "$(DOC_DIR)" packaging/copyright
	for package in $(LINKED_PACKAGES); do \
		notice=/usr/share/doc/$$package/copyright; \
		[ ! -e $$notice ] || install -m 644 $$notice "$(DOC_DIR)/$$package.copyright" || exit; \
	done

uninstall:
	for name in ipcurl ipcurl-warm; do \
		rm -f "$(BIN_DIR)/$$name" "$(MANUAL_DIR)/$$name.1" "$(BASH_DIR)/$$name" \
			"$(FISH_DIR)/$$name.fish" "$(ZSH_DIR)/_$$name"; \
	done
	rm -f "$(DOC_DIR)/copyright" $(LINKED_PACKAGES:%="$(DOC_DIR)/%.copyright")

deb:
	@scripts/install-packages dpkg-dev
	rm -rf .build/deb
	$(MAKE) install PREFIX=/usr DESTDIR=.build/deb
	scripts/make-deb .build/deb .build

dist:
	rm -rf .build/dist
	$(MAKE) install PREFIX= DESTDIR=.build/dist
	scripts/make-dist .build/dist .build linux-$$(uname -m)

static: static-programs
	rm -rf $(STATIC_BUILD)/dist
	$(MAKE) install PREFIX= DESTDIR=$(STATIC_BUILD)/dist BINARY=$(STATIC_BUILD)/bin/ipcurl
	packaging/static/copy-licences $(STATIC_BUILD) $(STATIC_BUILD)/dist/share/doc/ipcurl \
		libc6 libstdc++6 libidn2-dev libnghttp2-dev libpsl-dev $(STATIC_LIBRARY_PACKAGES)
	scripts/make-dist $(STATIC_BUILD)/dist .build $$(uname -m)-static

static-libraries:
	@echo "This compiles OpenSSL, nghttp3, ngtcp2 and curl from Debian's sources into $(STATIC_BUILD)."
	@scripts/install-packages $(BUILD_PACKAGES) $(STATIC_LIBRARY_PACKAGES) $(STATIC_TOOL_PACKAGES)
	packaging/static/fetch-sources $(STATIC_BUILD)/sources
	packaging/static/build-libraries $(STATIC_BUILD)

static-programs: static-libraries
	$(MAKE) build LIBCURL=
	packaging/static/link $(STATIC_BUILD)

ci-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(LAB_PACKAGES) $(LINT_PACKAGES) \
		$(STATIC_LIBRARY_PACKAGES) $(STATIC_TOOL_PACKAGES)

lab-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(LAB_PACKAGES)

test-programs: lab-packages
	swift build --build-tests $(SWIFT_FLAGS)

lab-tool: lab-packages build
	swift build --product LabTool $(SWIFT_FLAGS)
