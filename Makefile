PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-quick test-windows check docs methods

demo: .venv/installed
	$(BIN)/ordcorpus demo

test: .venv/dev-installed
	$(BIN)/pytest -n auto --dist loadfile

test-quick: .venv/dev-installed
	$(BIN)/pytest -n auto --dist loadfile --quick --durations 5

test-windows:
	PYTHON=$(PYTHON) .ci/windows $(ARGS)

docs: .venv/installed
	rm -rf build/manual
	$(BIN)/python -m ordcorpus.manual --strict build/manual

check: .venv/dev-installed docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

methods: .venv/dev-installed
	$(BIN)/python -m ordcorpus.api.generate

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
