#include "base/sha256.h"

#include "base/error.h"
#include "base/text.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdatomic.h>

struct gjc_sha256 {
    EVP_MD_CTX *context;
    bool failed;
};

/* Fetched once from the default context, so that the host's OpenSSL policy applies, and kept for good. */
static const EVP_MD *algorithm(void)
{
    static _Atomic(EVP_MD *) shared;
    EVP_MD *known = atomic_load(&shared);
    if (known)
        return known;
    EVP_MD *fetched = EVP_MD_fetch(NULL, "SHA2-256", NULL);
    if (atomic_compare_exchange_strong(&shared, &known, fetched))
        return fetched;
    EVP_MD_free(fetched);
    return known;
}

gjc_status gjc_sha256_new(gjc_sha256 **hash, gjc_error **error)
{
    GJC_AUTO(gjc_sha256) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    /* The error queue is the host's too. */
    ERR_set_mark();
    const EVP_MD *sha256 = algorithm();
    made->context = EVP_MD_CTX_new();
    const bool ready = sha256 && made->context && EVP_DigestInit_ex2(made->context, sha256, NULL);
    ERR_pop_to_mark();
    if (!sha256)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL,
                        "libcrypto offers no SHA-256; check the OpenSSL configuration");
    if (!ready)
        return gjc_fail_memory(error);
    *hash = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_sha256_add(gjc_sha256 *hash, const void *data, size_t size)
{
    ERR_set_mark();
    hash->failed = hash->failed || !EVP_DigestUpdate(hash->context, data, size);
    ERR_pop_to_mark();
}

gjc_status gjc_sha256_finish(gjc_sha256 *hash, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    unsigned char digest[GJC_SHA256_HEX_SIZE / 2];
    ERR_set_mark();
    const bool done = !hash->failed && EVP_DigestFinal_ex(hash->context, digest, NULL);
    hash->failed = !EVP_DigestInit_ex2(hash->context, NULL, NULL);
    ERR_pop_to_mark();
    if (!done)
        return gjc_fail(error, GJC_ERR_IO, NULL, "libcrypto failed to compute a SHA-256");
    gjc_hex_encode(digest, sizeof digest, hex);
    return GJC_OK;
}

void gjc_sha256_free(gjc_sha256 *hash)
{
    if (hash)
        EVP_MD_CTX_free(hash->context);
    gjc_os_free(hash);
}

gjc_status gjc_sha256_hex(const void *data, size_t size, char hex[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    GJC_AUTO(gjc_sha256) hash = NULL;
    GJC_TRY(gjc_sha256_new(&hash, error));
    gjc_sha256_add(hash, data, size);
    return gjc_sha256_finish(hash, hex, error);
}
