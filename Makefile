PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-bounds check

demo: .venv/installed
	$(BIN)/lawseeker demo

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

# Kernels check no bounds. This compiles them again with numba's checks, and runs the tests that call them directly.
test-bounds: .venv/installed
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/formula tests/fitting tests/search

check: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
