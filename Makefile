PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
NODE_BIN := node_modules/.bin
GENERATED := shared_schema/generated
BUNDLE_BIN := build/bundle/venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test quick install lint format schema bundle

demo: .venv/.installed
	$(BIN)/whosees demo

test quick: export WHOSEES_MODELS ?= $(CURDIR)/.venv/models
# One BLAS thread, as in the `whosees` command.
test quick: export OPENBLAS_NUM_THREADS := 1
# Some tests import ONNX Runtime themselves.
test quick: export ORT_DISABLE_TELEMETRY := 1
# Without cached bytecode, each subprocess that a test starts compiles the package again.
test quick: export PYTHONDONTWRITEBYTECODE :=
test: export PATH := $(PATH):$(CURDIR)/.venv/gecko/bin
test: lint
	@# Debian has no geckodriver. Without micromamba, Selenium fetches one itself.
	command -v geckodriver || ! command -v micromamba || micromamba create -qy -p .venv/gecko -c conda-forge geckodriver
	$(BIN)/whosees models
	node --test 'tests/unit/*.test.js'
	$(BIN)/pytest

# The unit and integration tests, in parallel, except those marked `slow`.
quick: install
	node --test 'tests/unit/*.test.js'
	$(BIN)/pytest --quiet --numprocesses=auto --dist=worksteal -m 'not slow' tests/integration tests/unit

install: .venv/.dev node_modules/.installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[demo]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev,demo]'
	touch $@

node_modules/.installed: package.json
	npm install --no-audit --no-fund
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(NODE_BIN)/biome check --error-on-warnings .
	$(BIN)/mypy
	PYTHONPATH=daemon:shared_schema $(BIN)/lint-imports --no-cache --no-logo
	$(NODE_BIN)/tsc
	$(MAKE) --no-print-directory schema GENERATED=build/generated
	diff -rq build/generated $(GENERATED) || { echo 'Stale: run `make schema`.'; exit 1; }

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(NODE_BIN)/biome check --write .

schema: install
	mkdir -p $(GENERATED)
	$(BIN)/python -m whosees_schema.generate > $(GENERATED)/messages.schema.json
	$(NODE_BIN)/json2ts --maxItems=-1 --bannerComment '// Written by `make schema`.' \
		< $(GENERATED)/messages.schema.json > $(GENERATED)/messages.d.ts

# Builds dist/whosees, which needs no Python. The new environment keeps the development tools out of it.
bundle:
	rm -rf build/bundle build/lib
	$(PYTHON) -m venv build/bundle/venv
	$(BUNDLE_BIN)/pip install --quiet --no-compile '.[bundle,demo]'
	$(BUNDLE_BIN)/pyinstaller --noconfirm --log-level=WARN --workpath=build/bundle daemon/bundle/whosees.spec
