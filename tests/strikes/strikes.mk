.PHONY: test-strikes

test-strikes:
	tests/install-packages build test
	$(MAKE) -j$$(nproc) test-programs
	BUILD=$(BUILD) tests/run tests/strikes/*.bats
