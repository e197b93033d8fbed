/* A lock token that parses is written again as one that parses the same. A record is never a token, and
 * gives back the token that was put in it. */
#include "fuzz.h"

#include "lock/token.h"

static void fuzz(char *input, size_t size)
{
    gjc_token token = {0};
    gjc_token again = {0};
    char record[GJC_LOCK_RECORD_SIZE];
    gjc_token recorded = {0};
    REQUIRE(!gjc_lock_record_parse(input, size, &recorded) || !gjc_token_parse(input, size, &token));
    gjc_lock_record_format(input, size, record);
    REQUIRE(gjc_lock_record_parse(record, sizeof record, &recorded));
    REQUIRE(!gjc_token_parse(record, sizeof record, &token));
    if (!gjc_token_parse(input, size, &token))
        return;
    REQUIRE(size > sizeof record / 2 || !gjc_lock_record_is_taken(record) || recorded.pid == token.pid);
    REQUIRE(token.pid > 0 && token.pid <= INT32_MAX && strlen(token.nonce) == GJC_TOKEN_NONCE_DIGITS);
    GJC_AUTO_FREE char *text = gjc_text_format("%d-%s%s%s-%s", (int)token.pid, token.host,
                                               token.mount[0] ? "@" : "", token.mount, token.nonce);
    REQUIRE(gjc_token_parse(text, strlen(text), &again));
    REQUIRE(again.pid == token.pid && strcmp(again.host, token.host) == 0 &&
            strcmp(again.mount, token.mount) == 0);
}
