# The short way in. Plain CMake works too: cmake -G Ninja -B build && cmake --build build
.PHONY: build demo test test-card test-wheel test-split test-libraries sanitize sanitize-sample bench lint packages clean

build: packages
	cmake -G Ninja -B build --log-level=WARNING
	cmake --build build

demo: build
	@scripts/demo

test: build
	cmake --build build --target check

# The same, but it is an error if there is no GPU to check results on.
test-card: build
	build/bin/gpk devices
	LIT_OPTS="-D need-card $$LIT_OPTS" cmake --build build --target check

# Builds a wheel from a git URL, with tools from PyPI, and tries it where LLVM is hidden.
test-wheel: build
	lit-22 -v -D pypi build/test/packages/wheel.test

# Holds every workload in pieces to its whole run.
test-split: build
	lit-22 -v -D long build/test/split

# The Python package beside NumPy 2, PyTorch, JAX, CuPy and Dask, on the CPU and on any GPU that they can use.
# PYTHON names an interpreter that has its own; without it, all but CuPy are installed, which takes some gigabytes.
test-libraries: build $(if $(PYTHON),,build/libraries-venv/requirements.txt)
	lit-22 -v -D python=$$(command -v $(or $(PYTHON),$(CURDIR)/build/libraries-venv/bin/python)) build/test/python

# The same tests under AddressSanitizer and UBSan.
sanitize: packages
	cmake -G Ninja -B build-sanitize --log-level=WARNING -DGPK_SANITIZE=ON
	cmake --build build-sanitize --target check

# Those without the slowest, in about a third of the time.
sanitize-sample:
	LIT_FILTER_OUT=":: ($$(grep -v '^#' test/unsanitized.txt | paste -s -d '|'))" $(MAKE) sanitize

# Options go in ARGS, as in: make bench ARGS="saxpy dot --peers c"
# PYTHON names an interpreter that has its own peers, such as a GPU's; without it, the CPU's are installed.
bench: build $(if $(PYTHON),,build/bench-venv/requirements.txt)
	$(or $(PYTHON),build/bench-venv/bin/python) -m bench $(ARGS)

build/bench-venv/requirements.txt: bench/requirements.txt
build/libraries-venv/requirements.txt: test/python/libraries/requirements.txt
build/bench-venv/requirements.txt build/libraries-venv/requirements.txt:
	@scripts/install-packages python3-venv
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	cp $< $@

lint: build
	@scripts/lint

packages:
	@scripts/install-packages $$(sed 's/#.*//' packages.txt)

clean:
	rm -rf build build-sanitize
