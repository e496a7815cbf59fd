PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
ACTIVE := PATH="$(BIN):$$PATH"
# Quarto looks at every file below the site, several times in each render, but follows no link.
ENVIRONMENT := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/foldwise/venv-$(firstword $(shell pwd -P | cksum))

.PHONY: clean site preview test lint bench setup browser

# With a browser for Kaleido, each post also gets a PDF. `make site PDF=` leaves them out.
PDF ?= $(shell $(BIN)/python -c 'from foldwise.publishing.printing import can_print; print("pdf" * can_print())')

site: setup
	$(ACTIVE) QUARTO_PROFILE="$(strip $(QUARTO_PROFILE) $(PDF))" quarto render

preview: setup
	$(ACTIVE) quarto preview

test: setup browser
	$(ACTIVE) pytest -n 2 $(PYTEST_FLAGS)

lint: setup
	$(ACTIVE) ruff check . && $(ACTIVE) ruff format --check . && $(ACTIVE) mypy && $(ACTIVE) lint-imports --no-cache

bench: setup browser .venv/bench.stamp
	$(ACTIVE) python -m benchmarks $(BENCH_FLAGS)

clean:
	rm -rf "$(ENVIRONMENT)" .venv node_modules _site .quarto .foldwise

# npm is optional: without it, pages load plotly.py's own, larger bundle.
setup: .venv/setup.stamp $(if $(shell command -v npm),node_modules/.package-lock.json)
	@$(ACTIVE) python scripts/install_quarto.py

.venv/setup.stamp: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "foldwise needs Python 3.11 or later: make PYTHON=python3.11")'
	@test -d .venv || { rm -rf "$(ENVIRONMENT)" && mkdir -p "$(ENVIRONMENT)" && ln -sfn "$(ENVIRONMENT)" .venv; }
	$(PYTHON) -m venv "$$(cd .venv && pwd -P)"
	$(ACTIVE) python -m pip install --quiet -r requirements.txt
	$(ACTIVE) python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/bench.stamp: benchmarks/requirements.txt .venv/setup.stamp
	$(ACTIVE) python -m pip install --quiet -r benchmarks/requirements.txt -c requirements.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	-npm ci --silent --no-audit --no-fund

# If no browser can be had, the tests that need one skip and say so.
browser: setup
	-@command -v chromium || command -v chromium-browser || command -v google-chrome || $(ACTIVE) playwright install chromium
