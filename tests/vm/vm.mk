# Debian's metapackage for each kernel.
KERNEL_6.1 := linux-image-amd64
KERNEL_6.12 := linux-image-6.12-amd64
export KERNELS ?= 6.1 6.12

.PHONY: test-vm vm-programs

test-vm:
	tests/install-packages build test vm
	$(MAKE) -j$$(nproc) vm-programs
	BUILD=$(BUILD) tests/run "tests/vm/run $(SUITES)"

vm-programs: test-programs $(CHECKED)/tests/bpf/verifier-arm64 $(KERNELS:%=$(BUILD)/vm/%/initramfs.cpio)

$(BUILD)/vm/%/initramfs.cpio: tests/vm/prepare tests/vm/init
	tests/vm/prepare $(KERNEL_$*) $(@D)

# BPF is the same on every machine, so these verifiers can also judge the object that arm64 gets.
$(BUILD)/vm/arm64/weir.skel.h: $(BUILD)/weir.skel.h
	$(MAKE) BUILD=$(@D) CC="$(CLANG) --target=aarch64-linux-gnu" $@

$(CHECKED)/tests/bpf/verifier-arm64: tests/bpf/verifier.c user/dataplane/load.c \
		$(BUILD)/vm/arm64/weir.skel.h $(CHECKED)/tested.a
	$(CC) -isystem $(BUILD)/vm/arm64 $(WEIR_CFLAGS) -Itests -DONLY='"everything_*"' $(SANITIZE) -o $@ \
		$(filter-out %.h,$^) $(TEST_LIBS)
