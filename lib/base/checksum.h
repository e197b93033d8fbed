/* A 64-bit checksum for finding accidental damage, far cheaper than SHA-256. It is part of the
 * formats in docs/formats.md, so it must never change. */
#ifndef GJC_BASE_CHECKSUM_H
#define GJC_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* `sum` is 0, or the checksum of the piece before. */
uint64_t gjc_checksum(uint64_t sum, const char *data, size_t size);

#endif
