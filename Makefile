PYTHON ?= python3
BIN := .venv/bin
TREE := build/tree

.PHONY: train test lint bench

train: .venv/product
	$(BIN)/python -m gbdtbots.train quoridor gbdt 6

test: .venv/tools build/numpy1
	$(BIN)/python -m pytest -n 2

# mypy and import-linter need the package laid out as it is in a wheel.
lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE)
	cp -R gbdtbots $(TREE)/ && cp -R environments species $(TREE)/gbdtbots/
	cd $(TREE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p gbdtbots
	cd $(TREE) && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

# With OLD=path/to/python, the interpreter of an older install, it prints the ratios to that install first.
bench: .venv/peers
	$(if $(OLD),$(BIN)/python benchmarks/against_release.py "$(OLD)")
	$(BIN)/python benchmarks/forest.py
	$(BIN)/python benchmarks/self_play.py

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: .venv/product
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group test --group lint
	touch $@

# A standalone bot must run on NumPy 1.26, which has wheels up to Python 3.12.
build/numpy1: | .venv/product
	$(BIN)/python -m pip install --quiet --no-deps --only-binary :all: --no-warn-conflicts --target $@ \
		"numpy==1.26.4; python_version < '3.13'"
	mkdir -p $@

.venv/peers: .venv/product
	$(BIN)/python -m pip install --quiet --group bench
	touch $@
