#include "lock/token.h"

#include "base/text.h"
#include "os/fork.h"

#include <inttypes.h>
#include <stdio.h>

#define LARGEST_PID (1 << 22)
#define ABANDONED_KEPT 64
#define HEADING "libgjc kernel lock: "
#define HEADING_LENGTH (sizeof HEADING - 1)

static struct {
    char nonces[ABANDONED_KEPT][GJC_TOKEN_NONCE_DIGITS];
    size_t count;
} abandoned;

static void split_off_mount(gjc_token *token)
{
    char *at = strrchr(token->host, '@');
    const size_t length = at ? strlen(at + 1) : 0;
    if (!at || length >= sizeof token->mount || !strchr(at, '.') ||
        strspn(at + 1, "0123456789abcdef.") != length)
        return;
    memcpy(token->mount, at + 1, length);
    memset(at, 0, length + 1);
}

bool gjc_token_parse(const char *text, size_t length, gjc_token *token)
{
    gjc_text_trim(&text, &length);
    if (length < GJC_TOKEN_NONCE_DIGITS + 2 || memchr(text, '\0', length))
        return false;
    const char *last_dash = text + length - GJC_TOKEN_NONCE_DIGITS - 1;
    if (*last_dash != '-')
        return false;
    const char *first_dash = memchr(text, '-', length);
    const size_t host_length = first_dash == last_dash ? 0 : (size_t)(last_dash - first_dash - 1);

    gjc_token parsed = {0};
    memcpy(parsed.nonce, last_dash + 1, GJC_TOKEN_NONCE_DIGITS);
    uint64_t pid;
    if (strspn(parsed.nonce, "0123456789abcdef") != GJC_TOKEN_NONCE_DIGITS ||
        !gjc_text_to_uint64(text, (size_t)(first_dash - text), &pid) || pid == 0 || pid > INT32_MAX ||
        host_length >= sizeof parsed.host)
        return false;
    parsed.is_abandoned = pid > GJC_TOKEN_ABANDONED && pid <= GJC_TOKEN_ABANDONED + LARGEST_PID;
    parsed.pid = (int64_t)pid - (parsed.is_abandoned ? GJC_TOKEN_ABANDONED : 0);
    memcpy(parsed.host, first_dash + 1, host_length);
    split_off_mount(&parsed);
    *token = parsed;
    return true;
}

void gjc_lock_record_format(const char *token, size_t length, char record[GJC_LOCK_RECORD_SIZE])
{
    const size_t room = GJC_LOCK_RECORD_SIZE - HEADING_LENGTH - 1;
    memset(record, ' ', GJC_LOCK_RECORD_SIZE);
    memcpy(record, HEADING, HEADING_LENGTH);
    memcpy(record + HEADING_LENGTH, token, length < room ? length : room);
    record[GJC_LOCK_RECORD_SIZE - 1] = '\n';
}

bool gjc_lock_record_parse(const char *text, size_t length, gjc_token *token)
{
    if (length != GJC_LOCK_RECORD_SIZE || memcmp(text, HEADING, HEADING_LENGTH) != 0)
        return false;
    if (gjc_lock_record_is_taken(text))
        gjc_token_parse(text + HEADING_LENGTH, length - HEADING_LENGTH, token);
    return true;
}

bool gjc_lock_record_is_taken(const char record[GJC_LOCK_RECORD_SIZE])
{
    return record[HEADING_LENGTH] != ' ';
}

gjc_os_result gjc_token_our_host(char host[GJC_TOKEN_HOST_SIZE])
{
    const gjc_os_result result = gjc_os_host_name(host);
    if (result < 0)
        return result;
    char scope[GJC_OS_PID_SCOPE_SIZE];
    const bool known = gjc_os_pid_scope(scope) == 0;
    if (known && scope[0] == '\0')
        return GJC_SCOPE_MACHINE;
    const size_t length = strlen(host);
    snprintf(host + length, GJC_TOKEN_HOST_SIZE - length, "+%s", known ? scope : "unknown");
    return known ? GJC_SCOPE_NAMESPACE : GJC_SCOPE_UNKNOWN;
}

gjc_os_result gjc_token_may_be_of_this_boot(const gjc_token *token)
{
    return token->mount[0] ? gjc_os_mount_scope_is_of_this_boot(token->mount) : 1;
}

void gjc_token_remember_abandoned(const char *nonce)
{
    gjc_os_global_lock();
    memcpy(abandoned.nonces[abandoned.count++ % ABANDONED_KEPT], nonce, GJC_TOKEN_NONCE_DIGITS);
    gjc_os_global_unlock();
}

static bool find_abandoned(const gjc_token *token, bool forgets)
{
    bool is_found = false;
    gjc_os_global_lock();
    for (size_t i = 0; i < abandoned.count && i < ABANDONED_KEPT && !is_found; i++) {
        is_found = memcmp(abandoned.nonces[i], token->nonce, GJC_TOKEN_NONCE_DIGITS) == 0;
        if (is_found && forgets)
            abandoned.nonces[i][0] = '\0';
    }
    gjc_os_global_unlock();
    return is_found;
}

bool gjc_token_was_abandoned_here(const gjc_token *token)
{
    return find_abandoned(token, false);
}

bool gjc_token_reclaim_abandoned(const gjc_token *token)
{
    return token->pid == gjc_os_pid() && find_abandoned(token, true);
}

bool gjc_token_names_exited_process(const gjc_token *token)
{
    char host[GJC_TOKEN_HOST_SIZE];
    const gjc_os_result scope = gjc_token_our_host(host);
    return scope >= 0 && scope != GJC_SCOPE_UNKNOWN && strcmp(host, token->host) == 0 &&
           gjc_token_may_be_of_this_boot(token) == 1 && gjc_os_pid_life(token->pid) == GJC_OS_PID_GONE;
}

gjc_os_result gjc_token_format(int64_t pid, const char *mount, const char *nonce, char text[GJC_TOKEN_SIZE])
{
    char host[GJC_TOKEN_HOST_SIZE];
    const gjc_os_result scope = gjc_token_our_host(host);
    if (scope < 0)
        return scope;
    if (mount[0])
        snprintf(host + strlen(host), sizeof host - strlen(host), "@%s", mount);
    return snprintf(text, GJC_TOKEN_SIZE, "%" PRId64 "-%s-%s", pid, host, nonce);
}
