/* The content of a lock file, which is gjc's: <pid>-<host>-<16 lowercase hex>.
 *
 * Off a local file system the host ends in @<mount scope>. gjc and version 1.0 take that for another host. */
#ifndef GJC_LOCK_TOKEN_H
#define GJC_LOCK_TOKEN_H

#include "os/mount.h"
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
    char host[GJC_TOKEN_HOST_SIZE];      /* empty in gjc's older form, <pid>-<16 hex> */
    char mount[GJC_OS_MOUNT_SCOPE_SIZE]; /* empty if it has no mount scope */
    char nonce[GJC_TOKEN_NONCE_DIGITS + 1];
} gjc_token;

enum gjc_token_scope {
    GJC_SCOPE_MACHINE,   /* the plain host name, which a gjc in any pid namespace writes too */
    GJC_SCOPE_NAMESPACE, /* the host name and our nested pid namespace */
    GJC_SCOPE_UNKNOWN,   /* we cannot tell our namespace, so our pid is of use to nobody */
};

/* Leaves *token alone unless the text is one. */
bool gjc_token_parse(const char *text, size_t length, gjc_token *token);

/* The file of a kernel-mode lock holds a record of one size: a heading, the holder's token if it has one, and
 * padding. The heading keeps gjc and version 1.0 from reading the record as a token, and evicting it. */
#define GJC_LOCK_RECORD_SIZE 256

/* `token` is empty for a lock that is free. */
void gjc_lock_record_format(const char *token, size_t length, char record[GJC_LOCK_RECORD_SIZE]);

/* Whether a file's whole content is a record. Leaves *token alone unless the record has one. */
bool gjc_lock_record_parse(const char *text, size_t length, gjc_token *token);

/* Whether a holder wrote the record and has not cleared it, even if its token is damaged. */
bool gjc_lock_record_is_taken(const char record[GJC_LOCK_RECORD_SIZE]);

/* The host that this process writes. Gives its gjc_token_scope, or a failure. */
gjc_os_result gjc_token_our_host(char host[GJC_TOKEN_HOST_SIZE]);

/* Gives 0 if the token's mount scope is of another boot or machine, else 1; or a failure. */
gjc_os_result gjc_token_may_be_of_this_boot(const gjc_token *token);

/* For a token that this process has given up, but could neither remove nor rewrite. The last few are kept. */
void gjc_token_remember_abandoned(const char *nonce);
bool gjc_token_was_abandoned_here(const gjc_token *token);

/* The same question, but it forgets the token, so that only one thread gets true. */
bool gjc_token_reclaim_abandoned(const gjc_token *token);

/* Whether the token is of our own scope, and its pid is proven gone. */
bool gjc_token_names_exited_process(const gjc_token *token);

/* Writes a token for a pid of our own scope. Gives its length, or a failure. */
gjc_os_result gjc_token_format(int64_t pid, const char *mount, const char *nonce, char text[GJC_TOKEN_SIZE]);

#endif
