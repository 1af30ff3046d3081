/* Attaches an XDP program that passes everything: a stranger's, or one that claims a layout of weir's. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "dataplane/kernel.h"

static int claim_layout(int program, uint32_t layout)
{
	struct weir_settings settings = {WEIR_MAGIC, layout};
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, WEIR_SETTINGS_MAP, 4, sizeof(settings), 1, NULL);

	return bpf_map_update_elem(map, &(uint32_t){0}, &settings, 0) ||
	       bpf_prog_bind_map(program, map, NULL);
}

int main(int argc, char **argv)
{
	static const struct bpf_insn pass[] = {
		{.code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = XDP_PASS},
		{.code = BPF_JMP | BPF_EXIT},
	};

	if (argc < 3)
		errx(2, "usage: tenant IFACE native|generic [LAYOUT]");
	int program =
		bpf_prog_load(BPF_PROG_TYPE_XDP, "balancer", "Dual BSD/GPL", pass, WEIR_LENGTH(pass), NULL);
	uint32_t mode = strcmp(argv[2], "generic") == 0 ? XDP_FLAGS_SKB_MODE : XDP_FLAGS_DRV_MODE;

	if (program < 0 || (argc > 3 && claim_layout(program, strtoul(argv[3], NULL, 10))) ||
	    bpf_xdp_attach((int)if_nametoindex(argv[1]), program, mode, NULL))
		err(1, "%s", argv[1]);
	return 0;
}
