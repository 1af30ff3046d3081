# libweir. Both forms come from one object, in which only the names of weir/weir.h are global.
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy

LIBRARY_SONAME := libweir.so.0
LIBRARY_SOURCES := $(wildcard user/library/*.c user/sketch/*.c) \
	$(patsubst %,user/base/%.c,address clocks codec error file keymap sealed service text units view)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/pic/%.o)

.PHONY: install-library uninstall-library

all: $(BUILD)/libweir.a $(BUILD)/libweir.so

$(BUILD)/pic/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(WEIR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -ffunction-sections \
		-fdata-sections -fno-lto -MMD -MP -c -o $@ $<

$(BUILD)/pic/libweir.o: $(LIBRARY_OBJECTS)
	$(LD) -r --gc-sections --gc-keep-exported -o $@ $^
	$(OBJCOPY) --localize-hidden --strip-unneeded --keep-section='.debug*' $@

$(BUILD)/libweir.a: $(BUILD)/pic/libweir.o
	$(AR) rcs $@ $<

$(BUILD)/$(LIBRARY_SONAME): $(BUILD)/pic/libweir.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(LIBRARY_SONAME),--no-undefined -o $@ $< -lz -lm

$(BUILD)/libweir.so: $(BUILD)/$(LIBRARY_SONAME)
	ln -sf $(LIBRARY_SONAME) $@

$(BUILD)/libweir.3: user/library/libweir.3.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

install-library: $(BUILD)/libweir.a $(BUILD)/libweir.so $(BUILD)/libweir.3
	install -Dm644 -t $(DESTDIR)$(LIBDIR) $(BUILD)/libweir.a $(BUILD)/$(LIBRARY_SONAME)
	ln -sf $(LIBRARY_SONAME) $(DESTDIR)$(LIBDIR)/libweir.so
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR)/weir include/weir/weir.h
	install -Dm644 -t $(DESTDIR)$(MANDIR)/man3 $(BUILD)/libweir.3
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' user/library/weir.pc.in | \
		install -Dm644 /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/weir.pc

uninstall-library:
	rm -f $(addprefix $(DESTDIR)$(LIBDIR)/,libweir.a libweir.so $(LIBRARY_SONAME) pkgconfig/weir.pc) \
		$(DESTDIR)$(INCLUDEDIR)/weir/weir.h $(DESTDIR)$(MANDIR)/man3/libweir.3

-include $(LIBRARY_OBJECTS:.o=.d)
