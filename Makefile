# make build                                  the command, at .venv/bin/fieldmark
# make demo                                   draw a small image set and run on it
# make run DATA=photos [OUT=dir] [ARGS=...]   run on your own images
# make test, lint, format, clean
# make test-llm                               try both searches on a real, tiny language model
# make bench [ARGS=...]                       compare with other tools
#
# Each target first installs what it lacks.

PYTHON ?= python3
BIN := .venv/bin
BUILD := build/release
LLAMA_SERVER ?= build/llama/bin/llama-server
LLAMA_MODEL := build/SmolLM2-135M-Instruct.gguf
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --no-warn-conflicts
VERSION := $(shell sed -n 's/^project.fieldmark VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
CXX_FILES = $(shell find src tests -name '*.[ch]pp')

# Paths reach the recipes through the environment, so that spaces, quotes and dollar signs survive.
override DATA := $(value DATA)
override OUT := $(value OUT)
export DATA OUT

ifeq ($(filter run,$(MAKECMDGOALS))$(DATA),run)
$(error Say where the images are: make run DATA=photos)
endif

.PHONY: build demo run test test-llm lint format bench clean packages-build packages-test packages-lint
.NOTPARALLEL:

build: $(BUILD)/build.ninja .venv/.package-$(VERSION)
	@cmake --build --preset release --target fieldmark_cli
	@cmake --install $(BUILD) >/dev/null

demo: build
	$(BIN)/fieldmark demo -o runs/demo

run: build
	@$(BIN)/fieldmark run "$$DATA" -o "$${OUT:-runs/$$(basename "$$(realpath -ms -- "$$DATA")")}" $(ARGS)

test: packages-test build .venv/.test
	cmake --build --preset release
	ctest --preset release --parallel $$(nproc)
	$(BIN)/pytest
	cd web && npm test

test-llm: build .venv/.test $(LLAMA_SERVER) $(LLAMA_MODEL)
	LLAMA_SERVER=$(LLAMA_SERVER) LLAMA_MODEL=$(LLAMA_MODEL) $(BIN)/pytest -s tests/cli/test_real_llm.py

# Since version 22 clang-tidy skips system headers, which makes it about three times as fast as Debian's.
TIDY ?= $(if $(shell command -v micromamba),build/llvm/bin/clang-tidy,clang-tidy-16)

build/llvm/bin/clang-tidy:
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/llvm" --override-channels --channel conda-forge \
	  clang-tools=22.1 clang-22 llvm-openmp=22.1

lint: packages-lint $(BUILD)/build.ninja .venv/.lint $(filter build/%,$(TIDY))
	@clang-format-16 --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd web && npm run lint
	cmake --build --preset release --target fieldmark_model  # For the header that protoc writes.
	$(BIN)/python scripts/tidy.py --tidy $(TIDY) $(BUILD) src tests

format: packages-lint .venv/.lint web/node_modules/.package-lock.json
	@clang-format-16 -i $(CXX_FILES)
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	cd web && npm run --if-present format

bench: build .venv-bench/.installed
	.venv-bench/bin/python -m bench $(ARGS)

clean:
	rm -rf build .venv .venv-bench .venv-llm web/node_modules .mypy_cache .pytest_cache .ruff_cache

packages-build packages-test packages-lint: packages-%:
	@scripts/install-packages.sh $*

# After this first time, Ninja runs CMake again whenever that is needed.
$(BUILD)/build.ninja: CMakePresets.json | .venv/.build web/node_modules/.package-lock.json
	cmake --preset release

web/node_modules/.package-lock.json: web/package-lock.json | packages-build
	cd web && npm ci --no-audit --no-fund

build/llama/bin/llama-server:
	@command -v micromamba >/dev/null || { echo "Install micromamba, or set LLAMA_SERVER to llama.cpp's llama-server." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/llama" --override-channels --channel conda-forge llama.cpp

$(LLAMA_MODEL): scripts/make_gguf.py | .venv-llm/.installed
	.venv-llm/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@

$(BIN)/pip .venv-bench/bin/pip .venv-llm/bin/pip: %/bin/pip: | packages-build
	$(PYTHON) -m venv $*

# An empty file in each environment records that an installation succeeded.
.venv/.build: PIP_INSTALL += --no-deps
.venv/.lint: requirements/test.txt
.venv/.build .venv/.test .venv/.lint: .venv/.%: requirements/%.txt | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) -r requirements/$*.txt
	@touch $@

.venv/.package-$(VERSION): pyproject.toml | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) --editable .
	@touch $@

.venv-bench/.installed: bench/requirements.txt
.venv-llm/.installed: requirements/llm.txt
.venv-bench/.installed .venv-llm/.installed: %/.installed: | %/bin/pip
	$*/bin/python $(PIP_INSTALL) -r $^
	@touch $@
