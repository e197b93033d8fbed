/* The content of a lock file, which is gjc's: <pid>-<host>-<16 lowercase hex>. */
#ifndef GJC_LOCK_TOKEN_H
#define GJC_LOCK_TOKEN_H

#include "os/pid_lookup.h"
#include "os/system.h"

#include <stdbool.h>

#define GJC_TOKEN_NONCE_DIGITS 16
#define GJC_TOKEN_HOST_SIZE 256
#define GJC_TOKEN_SIZE 320

/* A holder that abandons its lock adds this to the pid in its token. No process has such a pid, so gjc too
 * takes the holder for dead. */
#define GJC_TOKEN_ABANDONED INT64_C(2100000000)

typedef struct gjc_token {
    int64_t pid; /* without GJC_TOKEN_ABANDONED */
    bool is_abandoned;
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

/* The host that this process writes. Gives its gjc_token_scope, or a failure. */
gjc_os_result gjc_token_our_host(char host[GJC_TOKEN_HOST_SIZE]);

/* Whether the token is of our own scope, and its pid is proven gone. */
bool gjc_token_names_exited_process(const gjc_token *token);

/* Writes a token for a pid of our own scope. Gives its length, or a failure. */
gjc_os_result gjc_token_format(int64_t pid, const char *nonce, char text[GJC_TOKEN_SIZE]);

#endif
