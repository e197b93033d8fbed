/* Marked blocks. The input is a block's text, a form feed and the shared file. */
#include "fuzz.h"

#include "receipt/block_text.h"

static void fuzz(char *input, size_t size)
{
    const char *feed = memchr(input, '\f', size);
    GJC_AUTO_MARKERS markers = {0};
    GJC_AUTO_BUFFER body = {0};
    GJC_AUTO_BUFFER file = {0};
    gjc_error *error = NULL;
    gjc_block_span old;
    REQUIRE(gjc_block_markers_make("a", "#", &markers, NULL) == GJC_OK);
    if (!feed ||
        !succeeded(gjc_block_make_body(&markers, input, (size_t)(feed - input), &body, &error), &error))
        return;
    gjc_buffer_add(&file, feed + 1, size - (size_t)(feed + 1 - input));
    if (!succeeded(gjc_block_find(&markers, &file, "file", &old, &error), &error))
        return;

    /* What was written is found again, and cutting out a new block gives the file back. */
    GJC_AUTO_BUFFER written = {0};
    GJC_AUTO_BUFFER cut = {0};
    gjc_block_span span;
    char sha256[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex(body.data, body.length, sha256);
    gjc_block_write(&markers, &file, &old, &body, &written);
    REQUIRE(gjc_block_find(&markers, &written, "file", &span, NULL) == GJC_OK);
    REQUIRE(span.is_found && strcmp(span.sha256, sha256) == 0);
    char ended_line[GJC_SHA256_HEX_SIZE] = "";
    if (!old.is_found)
        gjc_block_hash_open_line(&file, ended_line);
    gjc_block_cut(&written, &span, ended_line, &cut);
    REQUIRE(cut.length == file.length - (old.end - old.start));
    REQUIRE(old.start == 0 || memcmp(cut.data, file.data, old.start) == 0);
}
