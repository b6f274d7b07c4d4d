# The short way in. Plain CMake works too: cmake -G Ninja -B build && cmake --build build
.PHONY: build demo test sanitize bench lint packages clean

PYTHON ?= python3

build: packages
	cmake -G Ninja -B build --log-level=WARNING
	cmake --build build

demo: build
	@scripts/demo

test: build
	cmake --build build --target check

# The same tests under AddressSanitizer and UBSan.
sanitize: packages
	cmake -G Ninja -B build-sanitize --log-level=WARNING -DGPK_SANITIZE=ON
	cmake --build build-sanitize --target check

# Options go in ARGS, as in: make bench ARGS="saxpy dot --peers torch"
bench: build
	$(PYTHON) -m bench $(ARGS)

lint: build
	@scripts/lint

packages:
	@scripts/install-packages $$(sed 's/#.*//' packages.txt)

clean:
	rm -rf build build-sanitize
