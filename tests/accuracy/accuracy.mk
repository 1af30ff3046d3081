# Measures again, and rewrites the plot and the table of docs/accuracy.md.
.PHONY: accuracy

accuracy:
	tests/install-packages build demo accuracy
	$(MAKE) $(BUILD)/tests/tools/accuracy
	$(BUILD)/tests/tools/accuracy >$(BUILD)/accuracy.txt
	gnuplot -c tests/accuracy/plot.gp $(BUILD)/accuracy.txt docs/accuracy.svg
	awk -f tests/accuracy/table.awk $(BUILD)/accuracy.txt docs/accuracy.md >$(BUILD)/accuracy.md
	cp $(BUILD)/accuracy.md docs/accuracy.md
