# Each target installs what it needs, and says so.
TOOLS := scripts/with-tools
WEB := $(TOOLS) npm --prefix server/web

# A test spends about half of its time waiting.
THREADS := $(shell echo $$((2 * $$(nproc))))

.PHONY: run test components lint-idly build-tests test-slow lint lint-quick bench test-install dist test-deploy generate screenshots

run:
	$(TOOLS) cargo run --release --locked -- serve

test: export RUSTC_WORKSPACE_WRAPPER := $(CURDIR)/scripts/clippy-rustc
test: server/web/node_modules
	$(WEB) test
	$(MAKE) --jobs=3 components lint-idly build-tests
	scripts/with-components cargo test --workspace --locked --no-fail-fast -- --test-threads=$(THREADS)

components:
	scripts/with-components true

# The last crates keep only one core busy.
lint-idly:
	nice -n 19 $(MAKE) lint-quick

build-tests:
	$(TOOLS) cargo build --workspace --all-targets --locked

test-slow: server/web/node_modules
	scripts/with-components cargo test --workspace --locked --no-fail-fast -- --ignored --skip screenshots

lint: lint-quick
	$(TOOLS) cargo clippy --workspace --all-targets --locked -- --deny warnings

# All but clippy.
lint-quick: server/web/node_modules
	cargo fmt --all --check
	$(WEB) run lint
	$(WEB) run typecheck
	$(WEB) run generate:check

bench:
	bash -c 'source scripts/tools.sh && install_packages caddy:caddy nginx:nginx-light wrk:wrk'
	scripts/with-components cargo bench --locked --bench figures -- $(PARTS)

# Rewrites the OpenAPI snapshot and the app's types from it, after a change to the API.
generate: server/web/node_modules
	UPDATE_OPENAPI=1 $(TOOLS) cargo test --workspace --test e2e openapi_snapshot
	$(WEB) run generate

screenshots: server/web/node_modules
	bash -c 'source scripts/tools.sh; fc-list | grep -q Inter || as_root apt-get install -y -qq fonts-inter'
	scripts/with-components cargo test --workspace --locked --test flows -- --ignored screenshots

# The whole journey, with a binary that `cargo install` built from the last commit.
test-install: server/web/node_modules
	$(TOOLS) cargo install --git file://$(CURDIR) --locked --force --root target/installed --target-dir target toyon
	TOYON_TEST_BINARY=$(CURDIR)/target/installed/bin/toyon scripts/with-components cargo test --workspace --locked --test e2e journey -- --include-ignored

dist:
	$(TOOLS) cargo build --release --locked
	scripts/dist target/release/toyon

# With TOYON_TEST_WHOLE_BUILD=1, it also builds the Dockerfile from source.
test-deploy: server/web/node_modules
	$(TOOLS) cargo build --locked
	TOYON_TEST_BINARY=$(CURDIR)/target/debug/toyon scripts/with-components scripts/with-deploy-images \
	  node --test --test-concurrency=1 'tests/deploy/*.test.mjs'

server/web/node_modules: server/web/package-lock.json
	$(WEB) ci --no-audit --no-fund
	touch $@
