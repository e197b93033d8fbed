#include "support/test.h"

#include "base/sha256.h"

#include <gjc/file.h>

#include <openssl/crypto.h>

TEST(sha256_gives_the_published_values)
{
    char hash[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex("abc", 3, hash);
    CHECK_STR(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    gjc_sha256_hex(NULL, 0, hash);
    CHECK_STR(hash, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
}

#pragma weak CRYPTO_set_mem_functions

TEST(hashing_makes_libcrypto_allocate_nothing)
{
    if (!CRYPTO_set_mem_functions)
        SKIP("this libcrypto has no allocator");
    write_file("a", "abc");
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identify("a", 0, &identity, &err));
    gjc_file_identity_free(identity);
    /* libcrypto refuses this once it has allocated. */
    CHECK(CRYPTO_set_mem_functions(NULL, NULL, NULL));
}
