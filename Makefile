PYTHON ?= python3
BIN := .venv/bin
# Tests often wait for a page or a server, so one more worker than there are cores finishes sooner.
WORKERS ?= 3
PEER_WORKERS ?= 2
DIST ?= dist

CATALOGUE := src/pagehand/messages/locale/pagehand.pot
# The catalogue is sorted, and has no date and no line numbers, so it changes only where a message does.
EXTRACT := $(BIN)/pybabel --quiet extract -F pyproject.toml --ignore-dirs=__pycache__ --add-comments=Translators: \
	--sort-output --omit-header --no-location --no-wrap src web
UPDATE := $(BIN)/pybabel --quiet update -i $(CATALOGUE) --no-wrap --ignore-obsolete --ignore-pot-creation-date

# Some container images set this, and then every process that a test starts compiles the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo dist test test-fast test-peers check format messages bench browser

demo: .venv/.installed
	$(BIN)/pagehand demo

# The bundle is built in an empty folder, since `pagehand bundle` would keep an earlier build's files beside it.
dist: .venv/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/pagehand bundle $(BUNDLE_OPTIONS) "$$scratch/bundle" >/dev/null && \
	PAGEHAND_WHEEL_BUNDLE="$$scratch/bundle" $(BIN)/python -m build --wheel --outdir "$(DIST)"

test: browser node_modules/.package-lock.json
	$(BIN)/pytest -q -n $(WORKERS) --dist loadgroup --no-loadscope-reorder -m "not peers"

test-fast: .venv/.installed
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal -m "not peers and not pyodide" --ignore tests/e2e

test-peers: browser node_modules/.package-lock.json
	$(BIN)/pytest -q -n $(PEER_WORKERS) --maxschedchunk 6 -m peers

check: .venv/.installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(EXTRACT) -o /dev/stdout | diff $(CATALOGUE) - || { echo 'The catalogue is out of date. Run: make messages'; exit 1; }
	npm run --silent check

format: .venv/.installed node_modules/.package-lock.json
	$(BIN)/ruff check --fix --exit-zero --quiet .
	$(BIN)/ruff format .
	npm run --silent format

messages: .venv/.installed
	$(EXTRACT) -o $(CATALOGUE)
	for file in $(dir $(CATALOGUE))*.po; do $(UPDATE) -o $$file -l $$(basename $$file .po) || exit; done

bench: browser node_modules/.package-lock.json
	$(BIN)/python -m benchmarks

browser: .venv/.installed
	$(BIN)/python -m tests.support.install_browser

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci
