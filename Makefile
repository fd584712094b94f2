# The short way to everything. CMake does the work, and each target first installs the Debian
# packages that it lacks.
#
#   make             build/bin/cruller and build/icd/cruller.icd
#   make demo        draw a picture on a simulated GPU
#   make test        the quick tests; test-full adds the long ones
#   make sanitize    quick tests under ASan and UBSan; sanitize-threads uses TSan, and fuzz libFuzzer
#   make bench       bench-compile, bench-build, bench-executed and bench-run; see docs/performance.md
#   make lint        layers, formatting and static analysis
#   make install     to PREFIX; `make deb` makes a package instead

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 1200
# Too slow under ASan, or much the same as a test that stays. An installation has a size to keep to.
UNSANITIZED ?= install|maths/|corpus/(cpu|skl)|terascale/cases|spirv-O2|cypress/plain|$\
	programs/.*/check|/(spill|simd=|block-ips|calls|avx2)|/(ivb|bdw|apl|icllp|tgllp|pvc)
CTEST = ctest --output-on-failure --no-tests=error -j $$(nproc) --test-dir

.PHONY: all with-tests demo test test-full bench bench-compile bench-build bench-executed \
	bench-run bench-clients sanitize sanitize-threads fuzz lint install deb clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja -a -z "$(CMAKE_FLAGS)" || \
	    cmake -S . -B $(BUILD) -G Ninja -DCRULLER_TESTS=OFF $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --target products

with-tests:
	@scripts/install-packages build test package
	@cmake -S . -B $(BUILD) -G Ninja -DCRULLER_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD)

demo: all
	$(BUILD)/bin/cruller compile examples/cruller.cl -d skl -o $(BUILD)/demo.bin --stats
	$(BUILD)/bin/cruller run $(BUILD)/demo.bin --global 640x400 --out picture=$(BUILD)/demo.png
	@echo "A simulated Skylake GPU drew $(BUILD)/demo.png"

test: with-tests
	$(CTEST) $(BUILD) --label-exclude full

test-full: with-tests
	@scripts/install-packages browser clients
	$(CTEST) $(BUILD)

sanitize:
	@scripts/install-packages build test
	@cmake -S . -B $(BUILD)-address -G Ninja -DCRULLER_SANITIZE=address,undefined
	@cmake --build $(BUILD)-address
	ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
	    OUTSIDE_CACHE=$(abspath $(BUILD))/tests/outside \
	    $(CTEST) $(BUILD)-address --label-exclude full --exclude-regex '$(UNSANITIZED)'

sanitize-threads:
	@scripts/install-packages build test
	@cmake -S . -B $(BUILD)-thread -G Ninja -DCRULLER_SANITIZE=thread
	@cmake --build $(BUILD)-thread --target threaded_tests
	$(CTEST) $(BUILD)-thread --label-exclude full --tests-regex '^(opencl/|library|unit/pool)'

fuzz: all
	@scripts/install-packages test
	@CC=clang-15 cmake -S . -B $(BUILD)-fuzz -G Ninja \
	    -DCRULLER_SANITIZE=address,undefined,fuzzer-no-link
	@cmake --build $(BUILD)-fuzz --target fuzzers
	tests/fuzz/run $(BUILD) -max_total_time=$(FUZZ_SECONDS)

bench: bench-compile bench-build bench-executed bench-run

bench-build: with-tests
	python3 -m bench.build --build $(BUILD) $(BENCH_BUILD)

bench-executed: with-tests
	python3 -m bench.executed --build $(BUILD) $(BENCH_EXECUTED)

bench-clients: all
	@scripts/install-packages clients
	python3 -m bench.clients --build $(BUILD) $(BENCH_CLIENTS)

bench-run: with-tests
	python3 -m bench.run --build $(BUILD) $(BENCH_RUN)

bench-compile: all
	@scripts/install-packages test
	python3 -m bench.compile --cruller $(BUILD)/bin/cruller $(BENCH)

lint: with-tests
	@scripts/install-packages lint
	scripts/lint $(BUILD)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX:~/%=$(HOME)/%)" --strip

deb: all
	@scripts/install-packages package
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
