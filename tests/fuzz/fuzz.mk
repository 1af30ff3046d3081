# Each C file here is one libFuzzer target. tests/fuzz/seeds/<name>/ may hold inputs to start from.
FUZZED := $(BUILD)/fuzzed
FUZZERS := $(patsubst %.c,$(FUZZED)/%,$(wildcard tests/fuzz/*.c))

.PHONY: test-fuzz fuzzers

test-fuzz:
	tests/install-packages build test fuzz
	$(MAKE) -j$$(nproc) fuzzers
	BUILD=$(BUILD) tests/run "tests/fuzz/run $(TARGETS)"

fuzzers: $(FUZZERS)

$(FUZZED)/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(WEIR_CFLAGS) -Itests -O1 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZED)/user/dataplane/load.o: $(BUILD)/weir.skel.h

$(FUZZED)/tested.a: $(TESTED_SOURCES:%.c=$(FUZZED)/%.o)

$(FUZZERS): %: %.o $(FUZZED)/tested.a
	$(CLANG) $(SANITIZE) -fsanitize=fuzzer -Wl,--wrap=arc4random_buf -o $@ $^ $(TEST_LIBS)

-include $(wildcard $(FUZZED)/*/*/*.d)
