.PHONY: bench

# BENCHMARKS=tests/bench/packet.sh runs one.
BENCHMARKS ?= $(wildcard tests/bench/*.sh)

bench:
	tests/install-packages build test bench
	$(MAKE) -j$$(nproc) all $(TEST_TOOLS)
	@for benchmark in $(BENCHMARKS); do echo "== $$benchmark"; BUILD=$(abspath $(BUILD)) $$benchmark || exit; done
