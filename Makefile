# Needs only Python 3.11 or later, git and make: uv is installed into .tools, and everything else into .venv.
PYTHON ?= python3
REPO ?= .
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: bootstrap test lint dev reference setup

bootstrap: setup
	$(BIN)/stillroom bootstrap "$(REPO)"

test: setup
	$(BIN)/pytest -n auto --dist loadfile

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/stillroom guard
	$(BIN)/stillroom export --check

dev: setup
	DAGSTER_HOME="$$($(BIN)/stillroom ui --print-instance)" $(BIN)/dagster dev -w workspace.yaml

reference: setup
	WRITE_REFERENCE=1 $(BIN)/pytest -q tests/test_docs.py -k reference

setup: $(UV)
	$(UV) sync --quiet --frozen --all-extras --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
