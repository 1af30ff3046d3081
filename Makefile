VERSION := 0.1.0
BUILD ?= build

CLANG ?= clang
LLVM_STRIP ?= llvm-strip
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v bpftool || echo bpftool)
PKG_CONFIG ?= pkg-config

LIBRARIES := libbpf libmnl jansson zlib libpcap libevent inih libevent_pthreads libcap ncursesw hiredis
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-unused-parameter -Wno-missing-field-initializers \
	$(if $(WERROR),-Werror)
INCLUDES := -Iinclude -Iuser -Ibpf -isystem $(BUILD)
WEIR_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DWEIR_VERSION='"$(VERSION)"' $(WARNINGS) $(INCLUDES) \
	$(shell $(PKG_CONFIG) --cflags-only-I $(LIBRARIES) 2>/dev/null)
WEIR_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm
BPF_CFLAGS := -O2 -g -target bpf -mcpu=v3 -ffreestanding $(WARNINGS) -Iinclude -Ivmlinux \
	-D__TARGET_ARCH_$(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

SOURCES := $(wildcard user/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(BUILD)/weir

$(BUILD)/weir: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(WEIR_LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(WEIR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/user/dataplane/load.o: $(BUILD)/weir.skel.h

$(BUILD)/weir.bpf.o: bpf/weir.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<
	$(LLVM_STRIP) -g $@

$(BUILD)/weir.skel.h: $(BUILD)/weir.bpf.o
	$(BPFTOOL) gen skeleton $< name weir_bpf > $@

clean:
	rm -rf $(BUILD)

# Tests, benchmarks, the library and the packages bring their own rules.
include $(wildcard user/*/*.mk tests/*.mk tests/*/*.mk)
-include $(OBJECTS:.o=.d) $(BUILD)/weir.bpf.d
