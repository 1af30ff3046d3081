/* Scoped cleanup, growing arrays, and allocation that cannot fail. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Calls `release(&variable)` when the variable leaves its scope. */
#define WEIR_CLEANUP(release) __attribute__((cleanup(release)))
#define WEIR_AUTO_FREE WEIR_CLEANUP(weir_free_pointer)
#define WEIR_AUTO_CLOSE WEIR_CLEANUP(weir_close)
#define WEIR_AUTO_FCLOSE WEIR_CLEANUP(weir_fclose)

static inline void weir_free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void weir_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline void weir_fclose(FILE **file)
{
	if (*file && *file != stdin)
		fclose(*file);
	*file = NULL;
}

/*
 * These end the program when memory runs out, which is safe because every change of weir's state
 * is atomic. libweir must not use them.
 */
void *weir_must(void *allocated) __attribute__((returns_nonnull));
void *weir_calloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
char *weir_strdup(const char *text); /* NULL for NULL. */
void *weir_grow(void *items, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* Left out of line, gcc finds that this has no effect, and drops the call. */
static inline __attribute__((always_inline)) void weir_prefetch(const void *start, size_t size)
{
	for (size_t offset = 0; offset < size; offset += 64)
		__builtin_prefetch((const char *)start + offset);
}

#define WEIR_VECTOR(type)                                                                                    \
	struct {                                                                                             \
		type *items;                                                                                 \
		size_t count, capacity;                                                                      \
	}

/* The new last item, uninitialised: *WEIR_PUSH(&vector) = item. */
#define WEIR_PUSH(vector)                                                                                    \
	(!(vector)->items || (vector)->count == (vector)->capacity                                           \
		 ? (void)((vector)->items = weir_grow((vector)->items, &(vector)->capacity,                  \
						      sizeof(__typeof__(*(vector)->items))))                 \
		 : (void)0,                                                                                  \
	 &(vector)->items[(vector)->count++])

/* Loops over anything that has `items` and `count`. */
#define WEIR_EACH(item, vector)                                                                              \
	for (__typeof__(*(vector)->items) *item = (vector)->items; /* NOLINT(*-parentheses) */               \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)
