/* SHA-256, as lowercase hex. The first use in a process starts libcrypto, which costs about a millisecond. */
#ifndef GJC_BASE_SHA256_H
#define GJC_BASE_SHA256_H

#include "base/scope.h"

#define GJC_SHA256_HEX_SIZE 65 /* with the final NUL */

typedef struct gjc_sha256 gjc_sha256;

gjc_status gjc_sha256_new(gjc_sha256 **hash, gjc_error **error);

/* A failure here is reported by gjc_sha256_finish(). */
void gjc_sha256_add(gjc_sha256 *hash, const void *data, size_t size);

/* Leaves the handle ready for another message. */
gjc_status gjc_sha256_finish(gjc_sha256 *hash, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error);

void gjc_sha256_free(gjc_sha256 *hash);
GJC_DEFINE_AUTO(gjc_sha256);

gjc_status gjc_sha256_hex(const void *data, size_t size, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error);

#endif
