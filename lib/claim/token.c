/* A token: gjc-claim1.<name>.<generation>.<check>. The check comes last, so that a token that was cut short
 * is never taken for another generation's. */
#include "claim/claim.h"

#include "base/checksum.h"
#include "base/shape.h"
#include "base/text.h"

#include <inttypes.h>

#define FAMILY "gjc-claim"
#define PREFIX FAMILY "1."
#define LONGEST_TOKEN ((size_t)4 * GJC_STORE_KEY_MAX)

char *gjc_claim_make_token(const char *name, int64_t generation)
{
    gjc_buffer token = {0};
    gjc_buffer_add_text(&token, PREFIX);
    for (; *name; name++) {
        char escape[] = "_00";
        gjc_hex_encode(name, 1, escape + 1);
        const bool is_plain = (*name >= 'a' && *name <= 'z') || (*name >= 'A' && *name <= 'Z') ||
                              (*name >= '0' && *name <= '9') || *name == '-';
        gjc_buffer_add(&token, is_plain ? name : escape, is_plain ? 1 : strlen(escape));
    }
    gjc_buffer_format(&token, ".%" PRId64 ".", generation);
    gjc_buffer_format(&token, "%08" PRIx32, (uint32_t)gjc_checksum(0, token.data, token.length));
    return gjc_buffer_take(&token);
}

static bool split(const char *token, size_t length, gjc_buffer *name, int64_t *generation)
{
    if (length > LONGEST_TOKEN || !gjc_text_starts_with(token, PREFIX))
        return false;
    const char *next = token + strlen(PREFIX);
    for (; *next && *next != '.'; next += *next == '_' ? 3 : 1) {
        uint8_t byte = (uint8_t)*next;
        if (*next == '_' && !gjc_hex_decode(next + 1, 1, &byte))
            return false;
        gjc_buffer_add(name, &byte, 1);
    }
    uint64_t number;
    if (!*next || !gjc_text_to_uint64(next + 1, strcspn(next + 1, "."), &number) || number == 0 ||
        number > (uint64_t)GJC_JSON_SAFE_INTEGER)
        return false;
    *generation = (int64_t)number;
    return true;
}

static gjc_status fail_token(const char *token, gjc_error **error)
{
    if (gjc_text_has_version_prefix(token, FAMILY, '.') && !gjc_text_starts_with(token, PREFIX))
        return gjc_fail_later_version(error, "token", NULL);
    return gjc_fail(error, GJC_ERR_INVALID, NULL,
                    "the text is no claim's token, or was cut short or changed");
}

gjc_status gjc_claim_parse_token(const char *token, char **name, int64_t *generation, gjc_error **error)
{
    GJC_REQUIRE(token && name && generation, error);
    size_t length = strlen(token);
    gjc_text_trim(&token, &length);
    GJC_AUTO_BUFFER decoded = {0};
    int64_t number;
    if (!split(token, length, &decoded, &number))
        return fail_token(token, error);
    GJC_AUTO_FREE char *found = gjc_buffer_take(&decoded);
    GJC_AUTO_FREE char *again = found ? gjc_claim_make_token(found, number) : NULL;
    if (!again)
        return gjc_fail_memory(error);
    if (strlen(again) != length || memcmp(again, token, length) != 0 ||
        !gjc_utf8_is_valid(found, strlen(found)))
        return fail_token(token, error);
    *name = GJC_TAKE(found);
    *generation = number;
    return GJC_OK;
}
