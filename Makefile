# Each target sets up .venv first if it has to.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
WINDOWS_TESTS ?= tests/cli tests/batch tests/workers/test_pool.py tests/output/test_report.py

.PHONY: demo test test-windows lint

demo: .venv/installed
	$(BIN)/lightforensics check sample_images/consistent.jpg
	$(BIN)/lightforensics check sample_images/spliced.jpg; test $$? -eq 1

test: .venv/installed-dev
	$(BIN)/pytest

# Under Wine. Needs wine and micromamba.
test-windows: .venv/installed
	.ci/windows $(WINDOWS_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
