C_FILES := $(wildcard user/*/*.[ch] tests/*/*.[ch] bpf/*.[ch] include/weir/*.h vmlinux/*.h)
SHELL_FILES = $(shell grep -rlE '^\#!.*(bash|bats|/sh)$$' .ci tests user) $(wildcard tests/*/*.bash user/*/*.bash)
TIDIED := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint format

lint: $(TIDIED)
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

format:
	clang-format -i $(C_FILES)

$(BUILD)/tidy/%.ok: % .clang-tidy | $(BUILD)/weir.skel.h
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter bpf/%,$<),$(BPF_CFLAGS),$(WEIR_CFLAGS) -Itests)
	@touch $@
