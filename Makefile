PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint benchmark

demo: $(VENV)/installed
	$(BIN)/sarcover demo -o demo --overwrite

test: $(VENV)/deep
	$(BIN)/pytest -n auto

lint: $(VENV)/deep
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/deep
	-$(BIN)/python benchmarks/speed.py
	-$(BIN)/python benchmarks/memory.py
	-$(BIN)/python benchmarks/accuracy.py
	-$(BIN)/python benchmarks/ablation.py
	-$(BIN)/python benchmarks/preparation.py
	-$(BIN)/python benchmarks/networks.py
	-$(BIN)/python benchmarks/network_ablation.py

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sarcover needs Python 3.11 or newer: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(VENV) --editable '.[dev]'
	touch $@

# torch is several gigabytes, so the demo goes without it.
$(VENV)/deep: $(VENV)/installed
	$(BIN)/uv pip install --quiet --python $(VENV) --editable '.[dev,deep]'
	touch $@
