# make build                                  the command, at .venv/bin/fieldmark
# make demo                                   draw a small image set and run on it
# make run DATA=photos [OUT=dir] [ARGS=...]   run on your own images
# make package                                a wheel and an sdist, in dist/
# make test, lint, format, clean
# make test-package                           install the packages outside the checkout, and use them
# make test-torch                             the PyTorch adapter, on the CPU
# make test-conda                             build and test in the environment of environment.yml
# make test-llm                               try both searches on a real, tiny language model
# make fuzz [FUZZ_SECONDS=60] [FUZZ_SEED=1]   fuzz each reader for that long, under the sanitizers
# make bench [ARGS=...]                       compare with other tools
#
# Each target first installs what it lacks.

PYTHON ?= python3
BIN := .venv/bin
BUILD := build/release
CONDA := build/conda
TORCH := build/torch
LLAMA_SERVER ?= build/llama/bin/llama-server
LLAMA_MODEL := build/SmolLM2-135M-Instruct.gguf
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --no-warn-conflicts
VERSION := $(shell sed -n 's/^project.fieldmark VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
CXX_FILES = $(shell find src tests -name '*.[ch]pp')
MICROMAMBA := $(shell command -v micromamba)
CREATE = $(or $(MICROMAMBA),$(error $@ needs micromamba)) create --yes --quiet --override-channels --channel conda-forge

# With ccache, pip's builds of the same sources in other folders reuse the objects of this one.
CMAKE_CXX_COMPILER_LAUNCHER ?= $(if $(shell command -v ccache),ccache)
export CMAKE_CXX_COMPILER_LAUNCHER
export CXX := $(if $(filter default,$(origin CXX)),c++,$(CXX))
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_DEPEND := 1
export CCACHE_SLOPPINESS := include_file_ctime,include_file_mtime,pch_defines,time_macros

# Paths reach the recipes through the environment, so that spaces, quotes and dollar signs survive.
override DATA := $(value DATA)
override OUT := $(value OUT)
export DATA OUT

ifeq ($(filter run,$(MAKECMDGOALS))$(DATA),run)
$(error Say where the images are: make run DATA=photos)
endif

.PHONY: build demo run package test test-package test-torch test-conda test-llm fuzz lint format bench clean
.PHONY: packages-build packages-test packages-lint
.NOTPARALLEL:

build: $(BUILD)/build.ninja .venv/.package-$(VERSION)
	@cmake --build --preset release --target fieldmark_cli fieldmark_python

demo: build
	$(BIN)/fieldmark demo -o runs/demo

run: build
	@$(BIN)/fieldmark run "$$DATA" -o "$${OUT:-runs/$$(basename "$$(realpath -ms -- "$$DATA")")}" $(ARGS)

# The wheel is built from the sdist. Its build folder lies as deep as ours, for ccache.
package: $(BUILD)/build.ninja .venv/.build
	cmake --build --preset release --target fieldmark_bundle
	rm -rf dist build/tmp && mkdir build/tmp
	TMPDIR="$(CURDIR)/build/tmp" $(BIN)/python -m build \
	  -Cbuild-dir=$(BUILD) -Csdist.force-include.$(BUILD)/bundle=web/bundle

test: packages-test build .venv/.test web/node_modules/.package-lock.json
	cmake --build --preset release
	ctest --preset release --parallel $$(nproc)
	$(BIN)/pytest
	cd web && npm test

test-package: packages-test build package .venv/.test
	$(BIN)/pytest tests/package

test-torch: package $(TORCH)/bin/pip
	$(TORCH)/bin/python -m pip uninstall --quiet --yes fieldmark
	$(TORCH)/bin/python $(PIP_INSTALL) "$$(echo dist/*.whl)[torch]" $$(grep -E '^(onnx|pytest)=' requirements/test.txt)
	$(TORCH)/bin/python -c "import fieldmark.torch"  # Or the tests would skip.
	FIELDMARK=$(TORCH)/bin/fieldmark $(TORCH)/bin/python -m pytest -k "test_torch or test_neighbours or gpu" \
	  $(addprefix tests/python/test_,torch.py neighbours.py examples.py)

# PyPI's PyTorch brings 5 GB of CUDA, and conda-forge has one without.
$(TORCH)/bin/pip: | $(BIN)/pip
	$(if $(MICROMAMBA),$(CREATE) --prefix "$(CURDIR)/$(TORCH)" pip pytorch-cpu torchvision \
	  python=$$($(BIN)/python -c "import sysconfig; print(sysconfig.get_python_version())"),$(PYTHON) -m venv $(TORCH))

# One compilation gives the installed package and the C++ tests. conda-forge's gdk-pixbuf seeks its BMP loader from the
# program's folder, and the tests are not in the environment's.
test-conda: IN_CONDA = $(MICROMAMBA) run --prefix "$(CURDIR)/$(CONDA)/env"
test-conda: $(CONDA)/.installed
	$(IN_CONDA) python $(PIP_INSTALL) --no-build-isolation . \
	  -Cbuild-dir=$(CONDA)/build -Cbuild.targets=all -Ccmake.define.FIELDMARK_TESTS=ON
	sed 's|^"lib/|"$(CURDIR)/$(CONDA)/env/lib/|' $(CONDA)/env/lib/gdk-pixbuf-2.0/*/loaders.cache >$(CONDA)/loaders.cache
	GDK_PIXBUF_MODULE_FILE="$(CURDIR)/$(CONDA)/loaders.cache" \
	  $(IN_CONDA) ctest --test-dir $(CONDA)/build --output-on-failure --parallel $$(nproc)
	FIELDMARK=$(CONDA)/env/bin/fieldmark $(IN_CONDA) python -m pytest

$(CONDA)/.installed: environment.yml requirements/build.txt requirements/test.txt
	$(CREATE) --prefix "$(CURDIR)/$(CONDA)/env" --file environment.yml
	$(CONDA)/env/bin/python $(PIP_INSTALL) -r requirements/build.txt -r requirements/test.txt
	@touch $@

FUZZ_SECONDS ?= 60
FUZZ_SEED ?= 1

fuzz: build
	cmake --build --preset release --target fuzz_readers
	cd $(BUILD)/tests/fuzz && ./fuzz_readers $(FUZZ_SECONDS) $(FUZZ_SEED)

test-llm: build .venv/.test $(LLAMA_SERVER) $(LLAMA_MODEL)
	LLAMA_SERVER=$(LLAMA_SERVER) LLAMA_MODEL=$(LLAMA_MODEL) $(BIN)/pytest -s tests/cli/test_real_llm.py

# Since version 22 clang-tidy skips system headers, which makes it about three times as fast as Debian's.
TIDY ?= $(if $(MICROMAMBA),build/llvm/bin/clang-tidy,clang-tidy-16)

build/llvm/bin/clang-tidy:
	$(CREATE) --prefix "$(CURDIR)/build/llvm" clang-tools=22.1 clang-22 llvm-openmp=22.1

# The build writes sources that the linters read: the options' types, and the header of ONNX.
lint: packages-lint build .venv/.lint web/node_modules/.package-lock.json $(filter build/%,$(TIDY))
	@clang-format-16 --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd web && npm run lint
	$(BIN)/python scripts/tidy.py --tidy $(TIDY) $(BUILD) src tests

format: packages-lint .venv/.lint web/node_modules/.package-lock.json
	@clang-format-16 -i $(CXX_FILES)
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	cd web && npm run --if-present format

bench: build .venv-bench/.installed
	.venv-bench/bin/python -m bench $(ARGS)

clean:
	rm -rf build dist .venv .venv-bench .venv-llm web/node_modules .mypy_cache .pytest_cache .ruff_cache
	rm -f python/fieldmark/_core.*.so python/fieldmark/_libraries.json python/fieldmark/_options.py

packages-build packages-test packages-lint: packages-%:
	@scripts/install-packages.sh $*

# After this first time, Ninja runs CMake again whenever that is needed.
$(BUILD)/build.ninja: CMakePresets.json | .venv/.build
	cmake --preset release

web/node_modules/.package-lock.json: web/package-lock.json | packages-build
	cd web && npm ci --no-audit --no-fund

build/llama/bin/llama-server:
	$(if $(MICROMAMBA),,$(error Install micromamba, or set LLAMA_SERVER to llama.cpp's llama-server))
	$(CREATE) --prefix "$(CURDIR)/build/llama" llama.cpp

$(LLAMA_MODEL): scripts/make_gguf.py | .venv-llm/.installed
	.venv-llm/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@

$(BIN)/pip .venv-bench/bin/pip .venv-llm/bin/pip: %/bin/pip: | packages-build
	$(PYTHON) -m venv $*

# An empty file in each environment records that an installation succeeded.
.venv/.lint: requirements/test.txt
.venv/.build .venv/.test .venv/.lint: .venv/.%: requirements/%.txt | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) -r requirements/$*.txt
	@touch $@

# This only points the environment at python/, where the build writes the module.
.venv/.package-$(VERSION): pyproject.toml .venv/.build
	$(BIN)/python $(PIP_INSTALL) --no-build-isolation --editable . \
	  --config-settings wheel.cmake=false --config-settings editable.mode=inplace
	@touch $@

.venv-bench/.installed: bench/requirements.txt
.venv-llm/.installed: requirements/llm.txt
.venv-bench/.installed .venv-llm/.installed: %/.installed: | %/bin/pip
	$*/bin/python $(PIP_INSTALL) -r $^
	@touch $@
