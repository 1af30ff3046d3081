SYSROOT := $(abspath $(BUILD))/arm64/sysroot

.PHONY: cross

cross: $(SYSROOT)/unpacked
	PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) BUILD=$(BUILD)/arm64 CC="$(CLANG) --target=aarch64-linux-gnu --sysroot=$(SYSROOT)" \
		LDFLAGS=-fuse-ld=lld $(BUILD)/arm64/weir

$(SYSROOT)/unpacked: tests/cross/sysroot tests/packages.txt
	tests/install-packages build cross
	tests/cross/sysroot $(@D)
	touch $@
