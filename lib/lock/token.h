/* The content of a lock file, which is gjc's: <pid>-<host>-<16 lowercase hex>. */
#ifndef GJC_LOCK_TOKEN_H
#define GJC_LOCK_TOKEN_H

#include "os/system.h"
#include "process/liveness.h"

#include <stdbool.h>

#define GJC_TOKEN_NONCE_DIGITS 16
#define GJC_TOKEN_HOST_SIZE 256
#define GJC_TOKEN_SIZE 320

typedef struct gjc_token {
    int64_t pid;
    char host[GJC_TOKEN_HOST_SIZE]; /* empty in gjc's older form, <pid>-<16 hex> */
    char nonce[GJC_TOKEN_NONCE_DIGITS + 1];
} gjc_token;

enum gjc_token_scope {
    GJC_SCOPE_MACHINE,   /* the plain host name, which a gjc in any pid namespace writes too */
    GJC_SCOPE_NAMESPACE, /* the host name and our nested pid namespace */
    GJC_SCOPE_UNKNOWN,   /* we cannot tell our namespace, so our pid is of use to nobody */
};

/* Leaves *token alone unless the text is one. */
bool gjc_token_parse(const char *text, size_t length, gjc_token *token);

/* The host that this process writes. Gives its gjc_token_scope, or -errno. */
int gjc_token_our_host(char host[GJC_TOKEN_HOST_SIZE]);

/* Writes a token that names this process. Gives its length, or -errno. */
int gjc_token_format(const char *nonce, char text[GJC_TOKEN_SIZE]);

#endif
