# Each C file of unit/ and bpf/ is one cmocka program, built with sanitizers. Each of tools/ is a plain one.
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Inlined everywhere and then instrumented, the packet path takes half a minute to compile.
SANITIZE += -Dalways_inline=unused
CHECKED := $(BUILD)/checked
TESTED_SOURCES := $(filter-out user/cli/main.c,$(SOURCES)) $(wildcard tests/support/*.c)
TEST_PROGRAMS := $(patsubst %.c,$(CHECKED)/%,$(wildcard tests/unit/*.c tests/bpf/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_LIBS = $(WEIR_LIBS) -lpcap -lcmocka

.PHONY: test test-programs

# It installs first, and only then looks for the libraries. ALL=1 adds the strikes, the other kernels, arm64 and the fuzzers.
test:
	tests/install-packages build test $(if $(ALL),fuzz vm cross)
	$(MAKE) -j$$(nproc) test-programs $(if $(ALL),vm-programs fuzzers cross)
	BUILD=$(BUILD) tests/run tests/unit/*.c tests/bpf/*.c tests/e2e/*.bats \
		$(if $(ALL),tests/strikes/*.bats tests/cross/*.bats tests/fuzz/run tests/vm/run)

test-programs: all $(TEST_PROGRAMS) $(TEST_TOOLS)

$(BUILD)/tests/%.o $(CHECKED)/%.o: private WEIR_CFLAGS += -Itests

$(CHECKED)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(WEIR_CFLAGS) -O1 -g1 $(SANITIZE) -MMD -MP -c -o $@ $<

$(CHECKED)/user/dataplane/load.o: $(BUILD)/weir.skel.h

$(BUILD)/tested.a: $(TESTED_SOURCES:%.c=$(BUILD)/%.o)
$(CHECKED)/tested.a: $(TESTED_SOURCES:%.c=$(CHECKED)/%.o)
%/tested.a:
	rm -f $@
	$(AR) qcsT $@ $^

$(TEST_PROGRAMS): %: %.o $(CHECKED)/tested.a
	$(CC) $(SANITIZE) -o $@ $^ $(TEST_LIBS)

$(TEST_TOOLS): %: %.o $(BUILD)/tested.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LIBS)

-include $(wildcard $(CHECKED)/*/*/*.d $(BUILD)/tests/*/*.d)
