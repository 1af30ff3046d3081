# Packing a pair of counts into one vector reloads what was just stored in halves, which stalls.
$(foreach dir,$(BUILD) $(BUILD)/pic,$(addprefix $(dir)/user/,cli/count.o sketch/counter.o sketch/hopper.o sketch/merge_tally.o)): \
	private WEIR_CFLAGS += -fno-tree-slp-vectorize
