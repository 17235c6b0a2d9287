PYTHON ?= python3
BIN := .venv/bin
CORES ?= 2
export PATH := $(CURDIR)/$(BIN):$(PATH)

# Folders are listed too, so that a removed file also triggers a rebuild.
KERNELS := $(shell find kernels) CMakeLists.txt pyproject.toml
NATIVE_SOURCES := $(shell find kernels tests benchmarks -name '*.h' -o -name '*.cpp' -o -name '*.cu')

.PHONY: setup demo docs test test-nvrtc test-docs test-sanitizers test-cluster test-install lint format config-guide peers pins

setup: .venv/.package

.venv/.requirements: envs/requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r $<
	touch $@

.venv/.package: .venv/.requirements $(KERNELS)
	$(BIN)/python -m pip install --quiet --no-build-isolation --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

demo: setup
	$(BIN)/genewinnow run --cores $(CORES)

docs: setup
	rm -rf build/manual && mkdir -p build/manual
	cp -r --parents README.md CHANGELOG.md LICENSE config/README.md docs/*.md docs/images build/manual
	$(BIN)/mkdocs build --strict

test: setup
	$(BIN)/pytest -n $(CORES) --dist loadgroup --ignore tests/backends/test_nvrtc.py

test-nvrtc: setup
	$(BIN)/pytest -n $(CORES) tests/backends/test_nvrtc.py

test-docs: setup
	$(BIN)/python tests/manual.py

test-sanitizers: setup
	tests/sanitize.sh

test-cluster: setup
	tests/cluster/run.sh

test-install: setup
	tests/install/run.sh

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check workflow rules
	@$(BIN)/clang-format --dry-run -Werror $(NATIVE_SOURCES)

format: setup
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .
	$(BIN)/snakefmt workflow rules
	@$(BIN)/clang-format -i $(NATIVE_SOURCES)

config-guide: setup
	$(BIN)/python -m genewinnow.config.guide

# The programs that benchmarks/ compares with.
peers: setup
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt -r envs/requirements-peers.txt

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins" \
		pyproject.toml --extra cluster --group build --group test --group lint --group docs -o envs/requirements.txt
	uv pip compile --quiet --no-deps --no-annotate --custom-compile-command "make pins" \
		--group peers -o envs/requirements-peers.txt
