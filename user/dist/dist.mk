PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

MONITORING := $(wildcard user/dist/*.yml user/dist/*.json)
CONFIG := $(DESTDIR)$(SYSCONFDIR)/weir/weir.conf
# SOURCE:PLACE for each file that is installed as it is.
PLACES := $(BUILD)/weir.8:$(MANDIR)/man8/weir.8 \
	$(BUILD)/weir.conf.5:$(MANDIR)/man5/weir.conf.5 \
	user/dist/weir.bash:$(DATADIR)/bash-completion/completions/weir \
	user/dist/weir.zsh:$(ZSHDIR)/_weir \
	$(foreach file,$(MONITORING),$(file):$(DATADIR)/weir/$(notdir $(file)))

.PHONY: manuals install uninstall deb

manuals: $(BUILD)/weir.8 $(BUILD)/weir.conf.5

$(BUILD)/weir.8 $(BUILD)/weir.conf.5: $(BUILD)/%: user/dist/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

# The operator's configuration is never replaced, and is removed only while it is the one shipped.
install: all manuals install-library
	install -Dm755 $(BUILD)/weir "$(DESTDIR)$(BINDIR)/weir"
	for pair in $(PLACES); do install -Dm644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit; done
	sed 's|@BINDIR@|$(BINDIR)|g; s|@SYSCONFDIR@|$(SYSCONFDIR)|g' user/dist/weir.service.in | \
		install -Dm644 /dev/stdin "$(DESTDIR)$(UNITDIR)/weir.service"
	test -e "$(CONFIG)" || install -Dm644 user/dist/weir.conf "$(CONFIG)"

uninstall: uninstall-library
	rm -f "$(DESTDIR)$(BINDIR)/weir" "$(DESTDIR)$(UNITDIR)/weir.service"
	for pair in $(PLACES); do rm -f "$(DESTDIR)$${pair#*:}" || exit; done
	! cmp -s user/dist/weir.conf "$(CONFIG)" || rm "$(CONFIG)"
	for directory in "$(DESTDIR)$(DATADIR)/weir" "$(DESTDIR)$(SYSCONFDIR)/weir"; do \
		test ! -d "$$directory" || rmdir --ignore-fail-on-non-empty "$$directory"; done

deb:
	tests/install-packages build deb
	user/dist/make-deb $(VERSION) $(BUILD)/deb
