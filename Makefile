# The short way in. Plain CMake works too: cmake -G Ninja -B build && cmake --build build
.PHONY: build demo test sanitize lint packages clean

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

lint: build
	@scripts/lint

packages:
	@scripts/install-packages $$(sed 's/#.*//' packages.txt)

clean:
	rm -rf build build-sanitize
