/* Planes in the kernel. The interface is their only state: nothing is pinned, and nothing goes stale. */
#pragma once

#include "engine/plane.h"

enum weir_opening {
	WEIR_OPEN_ATTACHED,  /* Fails where weir is not attached. */
	WEIR_OPEN_OR_NEW,    /* There it gives an empty plane, to configure and commit. */
	WEIR_OPEN_TO_DETACH, /* Also opens a program of another layout, without its maps. */
};

/* Each appends to `planes`. Hold weir_lock_changes() from before opening until after a commit. */
int weir_planes_open_one(struct weir_planes *planes, const char *name, enum weir_opening opening);
/* Every interface that weir is attached to. There may be none. */
int weir_planes_open_all(struct weir_planes *planes, enum weir_opening opening);
/* The interfaces named, or else all that weir is attached to. -ENXIO if that is none. */
int weir_planes_open(struct weir_planes *planes, char *const *names, size_t count, enum weir_opening opening);
/* The same, to change them. Returns the lock, a descriptor to close after the commit. */
int weir_planes_open_locked(struct weir_planes *planes, char *const *names, size_t count,
			    enum weir_opening opening);

/* Refuses planes whose counts must not be summed, because a packet may pass through two of them. */
int weir_planes_check_summable(const struct weir_planes *planes);

/* Leaves the plane its maps, and no program. The kernel refuses while an interface above has one. */
int weir_plane_detach(struct weir_plane *plane);
