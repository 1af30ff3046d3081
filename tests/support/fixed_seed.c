/* The fuzzers link this in place of the system's randomness, so that a run repeats. */
#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses the name. */
void __wrap_arc4random_buf(void *bytes, size_t size)
{
	memset(bytes, 0x5a, size);
}
