/* A plane's arrays as BPF maps. */
#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/error.h"
#include "dataplane/kernel.h"

#define MAP_NAME(name, entry, kind) "weir_" #name,
#define MAP_KIND(name, entry, kind) BPF_MAP_TYPE_##kind,

static const char *const names[] = {WEIR_ARRAYS(MAP_NAME)};
static const enum bpf_map_type types[] = {WEIR_ARRAYS(MAP_KIND)};

const char *weir_map_name(enum weir_array array)
{
	return names[array];
}

static int create(const struct weir_plane *plane, enum weir_array array, struct weir_store *store)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = types[array] == BPF_MAP_TYPE_ARRAY ? BPF_F_MMAPABLE : 0);
	struct bpf_map_info info = {0};
	uint32_t size = sizeof(info);

	store->fd = bpf_map_create(types[array], names[array], sizeof(uint32_t), weir_array_entry_size(array),
				   store->entries, &options);
	if (store->fd < 0 || bpf_obj_get_info_by_fd(store->fd, &info, &size)) {
		int error = weir_kernel_failure("create a BPF map");

		weir_close(&store->fd);
		return error;
	}
	store->identity = info.id;
	return 0;
}

static void *map(enum weir_array array, const struct weir_store *store)
{
	void *memory = mmap(NULL, weir_array_entry_size(array) * store->entries, PROT_READ | PROT_WRITE,
			    MAP_SHARED, store->fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static void destroy(enum weir_array array, struct weir_store *store)
{
	if (store->memory)
		munmap(store->memory, weir_array_entry_size(array) * store->entries);
	weir_close(&store->fd);
}

static int read_piece(const struct weir_store *store, uint32_t index, struct weir_piece *pieces)
{
	return bpf_map_lookup_elem(store->fd, &index, pieces) ? weir_kernel_failure("read the sketch") : 0;
}

const struct weir_backend weir_kernel_backend = {
	.create = create,
	.map = map,
	.destroy = destroy,
	.read_piece = read_piece,
	.now = weir_kernel_now,
	.commit = weir_kernel_commit,
};
