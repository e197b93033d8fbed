/* libcrypto's EVP calls first set up its providers, with thousands of allocations. If one fails, libcrypto
 * may crash, hang or stay broken for the host too. These older calls set up nothing, and always return 1. */
#define OPENSSL_API_COMPAT 10101

#include "base/sha256.h"

#include "base/error.h"
#include "base/text.h"

void gjc_sha256_begin(gjc_sha256 *hash)
{
    SHA256_Init(hash);
}

void gjc_sha256_add(gjc_sha256 *hash, const void *data, size_t size)
{
    SHA256_Update(hash, data, size);
}

void gjc_sha256_finish(gjc_sha256 *hash, char hex[GJC_SHA256_HEX_SIZE])
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Final(digest, hash);
    gjc_hex_encode(digest, sizeof digest, hex);
}

void gjc_sha256_hex(const void *data, size_t size, char hex[GJC_SHA256_HEX_SIZE])
{
    gjc_sha256 hash;
    gjc_sha256_begin(&hash);
    gjc_sha256_add(&hash, data, size);
    gjc_sha256_finish(&hash, hex);
}

gjc_status gjc_sha256_of_buffer(const gjc_buffer *buffer, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    if (buffer->failed)
        return gjc_fail_memory(error);
    gjc_sha256_hex(buffer->data, buffer->length, hex);
    return GJC_OK;
}

bool gjc_sha256_parse(const char *text, char hex[GJC_SHA256_HEX_SIZE])
{
    uint8_t digest[GJC_SHA256_HEX_SIZE / 2];
    if (strlen(text) != 2 * sizeof digest || !gjc_hex_decode(text, sizeof digest, digest))
        return false;
    gjc_hex_encode(digest, sizeof digest, hex);
    return true;
}
