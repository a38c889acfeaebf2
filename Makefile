PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE # the tests start many processes
FLOOR_TESTS := tests/config tests/index/test_channel.py tests/feeds/test_parse.py tests/feeds/test_settings.py \
	tests/relevance/test_training.py tests/web/test_pages.py

.PHONY: demo test lint install-check floor-check models gpu

demo: .venv/base.stamp
	$(BIN)/newsift demo

test: lint
	$(BIN)/pytest

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .

# The demo must run outside the checkout and without torch, from a wheel and from a git URL,
# and add under 700 MB to an empty environment.
install-check: .venv/dev.stamp
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(BIN)/python -m build --wheel --outdir "$$work" . >/dev/null; \
	$(PYTHON) -m venv "$$work/env"; cd "$$work"; empty=$$(du -sm env | cut -f1); \
	for source in *.whl "git+file://$(CURDIR)"; do \
		env/bin/pip install --quiet "$$source"; \
		test ! -e env/bin/torchrun; \
		size=$$(($$(du -sm env | cut -f1) - empty)); echo "The base install takes $$size MB."; test "$$size" -lt 700; \
		env/bin/newsift demo 2>errors | grep "said something new"; \
		if grep failed errors; then exit 1; fi; \
		env/bin/pip uninstall --quiet --yes newsift; \
	done

# The oldest version that pyproject.toml allows of each library must work.
floor-check: .venv/dev.stamp
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$work"; \
	$(BIN)/uv pip install --quiet --python "$$work" --resolution lowest-direct --editable .; \
	$(BIN)/uv pip install --quiet --python "$$work" pytest pytest-timeout hypothesis selectolax; \
	"$$work/bin/newsift" demo 2>"$$work/errors" | grep "said something new"; \
	if grep failed "$$work/errors"; then exit 1; fi; \
	"$$work/bin/pytest" --quiet $(FLOOR_TESTS)

models: .venv/dev.stamp
	$(BIN)/python -m recipes

# An environment of its own, because the two FAISS wheels overwrite each other.
gpu:
	$(PYTHON) -m venv .venv-gpu
	.venv-gpu/bin/pip install --quiet --editable ".[gpu]"
	.venv-gpu/bin/pip uninstall --quiet --yes faiss-cpu faiss-gpu
	.venv-gpu/bin/pip install --quiet faiss-gpu
	.venv-gpu/bin/newsift doctor --device cuda

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.stamp: pyproject.toml | $(BIN)/python
	@echo "Installing newsift into .venv; this takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/base.stamp
