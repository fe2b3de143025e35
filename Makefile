PYTHON ?= python3
BIN = .venv/bin
PYTEST = $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run install test coverage lint bench peers

run: install
	$(BIN)/python -m prs_core serve

install: .venv/installed

.venv/installed: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

test: install
	$(PYTEST)

coverage: install
	$(PYTEST) --ignore tests/browser --cov

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the tables in docs/. For some of them: make bench AREAS="risk scoring"
bench: install
	$(BIN)/python -m benchmarks --write $(AREAS)

# Py-iCARE needs Python 3.12 or later: make peers PYTHON=python3.12
peers:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet -r benchmarks/peers.txt
