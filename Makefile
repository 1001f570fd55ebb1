PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book serve test check lint

book: .venv/installed
	$(BIN)/course build

serve: .venv/installed
	$(BIN)/course serve

# Workers share the cores, so each keeps to one BLAS thread. tests/conftest.py orders the files.
test check: export OPENBLAS_NUM_THREADS = 1
# The tests start Python hundreds of times, and each start would compile the course again.
test check: export PYTHONDONTWRITEBYTECODE =
PYTEST := $(BIN)/pytest --dist loadfile --no-loadscope-reorder

# The notebooks must also pass on two threads, which waste their time unless they have both cores.
# A third worker uses the time in which the others wait for a server, a browser or a download.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=2 $(BIN)/pytest --nbval book assignments/source
	$(PYTEST) --numprocesses 3

check: lint
	$(PYTEST) --numprocesses 2 --quiet -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one with: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time takes a minute or two."
	$(BIN)/pip install --quiet --requirement requirements.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
