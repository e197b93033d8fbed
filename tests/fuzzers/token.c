/* A lock token that parses is written again as one that parses the same. */
#include "fuzz.h"

#include "lock/token.h"

static void fuzz(char *input, size_t size)
{
    gjc_token token = {0};
    gjc_token again = {0};
    if (!gjc_token_parse(input, size, &token))
        return;
    REQUIRE(token.pid > 0 && token.pid <= INT32_MAX && strlen(token.nonce) == GJC_TOKEN_NONCE_DIGITS);
    GJC_AUTO_FREE char *text = gjc_text_format("%d-%s%s%s-%s", (int)token.pid, token.host,
                                               token.mount[0] ? "@" : "", token.mount, token.nonce);
    REQUIRE(gjc_token_parse(text, strlen(text), &again));
    REQUIRE(again.pid == token.pid && strcmp(again.host, token.host) == 0 &&
            strcmp(again.mount, token.mount) == 0);
}
