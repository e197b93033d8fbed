/* SHA-256, as lowercase hex. */
#ifndef GJC_BASE_SHA256_H
#define GJC_BASE_SHA256_H

#include "base/buffer.h"

#include <openssl/sha.h>

#define GJC_SHA256_HEX_SIZE 65 /* with the final NUL */

typedef SHA256_CTX gjc_sha256;

void gjc_sha256_begin(gjc_sha256 *hash);
void gjc_sha256_add(gjc_sha256 *hash, const void *data, size_t size);
void gjc_sha256_finish(gjc_sha256 *hash, char hex[GJC_SHA256_HEX_SIZE]);

/* All three at once. */
void gjc_sha256_hex(const void *data, size_t size, char hex[GJC_SHA256_HEX_SIZE]);

/* The same for a buffer, whose failed allocation it reports. */
gjc_status gjc_sha256_of_buffer(const gjc_buffer *buffer, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error);

/* Accepts 64 hex digits of either case, and copies them in lowercase. */
bool gjc_sha256_parse(const char *text, char hex[GJC_SHA256_HEX_SIZE]);

#endif
