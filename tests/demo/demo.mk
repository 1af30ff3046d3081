# A second make looks for the libraries, after they are installed.
demo:
	@tests/install-packages build demo
	@$(MAKE) --silent -j$$(nproc) all $(BUILD)/tests/tools/traffic
	@BUILD=$(BUILD) tests/demo/demo.sh

.PHONY: picture

picture:
	@tests/install-packages build demo picture
	@$(MAKE) --silent -j$$(nproc) all $(BUILD)/tests/tools/traffic
	BUILD=$(BUILD) tests/demo/picture.sh docs/top.png
