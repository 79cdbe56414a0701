PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench docs

demo: .venv/base
	$(BIN)/vehsim run configs/reference.yaml -o reference.h5 --plot reference.png
	@echo "Wrote reference.h5 and reference.png"

# The tests start hundreds of commands, and an editable install has no bytecode.
test: .venv/dev
	$(BIN)/python -m compileall -q vehsim
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/bench
	$(BIN)/python benchmarks/headline.py

docs: .venv/base
	$(BIN)/python scripts/write_reference.py > docs/reference.md
	$(BIN)/python scripts/write_api.py > docs/api.md
	$(BIN)/python scripts/draw_figures.py docs/figures

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: .venv/base
	$(BIN)/pip install --quiet --editable '.[$(@F)]'
	touch $@
