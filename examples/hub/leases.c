/* Leases on worktrees. A lease belongs to the agent's process, so it ends when the agent dies. It is
 * exclusive and its payload is the session's token, because one process may hold several conversations. */
#include "hub.h"

#include <gjc/paths.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The root of the checkout that has the directory, or the directory itself. Gives NULL if it is missing. */
static char *find_worktree(const char *directory)
{
    gjc_value *repository = NULL;
    char *root = NULL;
    check_unless(GJC_ERR_NOT_FOUND, gjc_repository_find(directory, &repository, &cli_error));
    if (!repository)
        return system_real_path(directory);
    cli_check(gjc_value_to_path(gjc_value_member(repository, "root"), &root, &cli_error));
    char *path = system_real_path(root);
    gjc_string_free(root);
    gjc_value_free(repository);
    return path;
}

/* Every path to a worktree must give one name. A worktree that was removed can still be returned. */
static char *lease_name(const char *worktree, bool may_be_removed)
{
    char *path = find_worktree(worktree);
    if (!path && errno == ENOENT && may_be_removed) {
        char *last = NULL;
        char *directory = cli_split_path(worktree, &last);
        char *parent = system_real_path(directory);
        if (parent)
            path = cli_format("%s%s%s", parent, parent[strlen(parent) - 1] == '/' ? "" : "/", last);
        free(parent);
        free(directory);
        free(last);
    }
    if (!path)
        cli_exit(CLI_FAILED, cli_cause(), "cannot find %s: %s", worktree, strerror(errno));
    char *name = cli_format(LEASE_PREFIX "%s", path + (path[0] == '/'));
    free(path);
    return name;
}

/* A token needs no escapes in JSON. */
static char *lease_payload(const gjc_claim *session)
{
    return cli_format("\"%s\"", gjc_claim_token(session));
}

static bool is_lease_of(const gjc_claim *claim, const gjc_claim *session)
{
    char *payload = lease_payload(session);
    const bool is_lease = strncmp(gjc_claim_name(claim), LEASE_PREFIX, strlen(LEASE_PREFIX)) == 0 &&
                          !(gjc_claim_flags(claim) & GJC_CLAIM_RELEASED) &&
                          strcmp(gjc_claim_payload(claim), payload) == 0;
    free(payload);
    return is_lease;
}

/* Gives NULL unless the session has this lease. */
static gjc_claim *find_lease(const char *hub, const char *name, const gjc_claim *session)
{
    gjc_claim *lease = NULL;
    check_unless(GJC_ERR_NOT_FOUND, gjc_claims_get(open_claims(hub), name, &lease, &cli_error));
    if (lease && is_lease_of(lease, session))
        return lease;
    gjc_claim_free(lease);
    return NULL;
}

static bool is_in_force(const char *hub, const char *name, int64_t generation)
{
    const gjc_status status = gjc_claims_check(open_claims(hub), name, generation, NULL, &cli_error);
    check_unless(status == GJC_ERR_NOT_FOUND ? GJC_ERR_NOT_FOUND : GJC_ERR_CONFLICT, status);
    return status == GJC_OK;
}

/* A hook can get a lease just after its session has ended, and nobody could return that lease. A dead agent's
 * is left for the take, which reports the recovery. */
static void release_if_session_ended(const char *hub, const char *name)
{
    gjc_claim *lease = NULL;
    check_unless(GJC_ERR_NOT_FOUND, gjc_claims_get(open_claims(hub), name, &lease, &cli_error));
    const char *payload = lease ? gjc_claim_payload(lease) : "null";
    char *token = cli_format("%.*s", (int)strcspn(payload + 1, "\""), payload + 1);
    char *session = NULL;
    int64_t generation = 0;
    const bool has_ended = gjc_claim_parse_token(token, &session, &generation, NULL) == GJC_OK &&
                           !is_in_force(hub, session, generation) &&
                           is_in_force(hub, name, gjc_claim_generation(lease));
    if (has_ended)
        release_claim(hub, lease, "session_ended");
    gjc_string_free(session);
    free(token);
    gjc_claim_free(lease);
}

int lease_worktree(char *const *operands)
{
    const char *hub = operands[0];
    gjc_claim *session = require_own_session(hub, operands[1]);
    char *name = lease_name(operands[2], false);
    char *payload = lease_payload(session);
    release_if_session_ended(hub, name);
    /* An earlier hook may have got it and been killed before it could say so. */
    gjc_claim *lease = find_lease(hub, name, session);
    if (!lease)
        cli_check(gjc_claims_take(open_claims(hub), name, gjc_claim_owner(session), payload, strlen(payload),
                                  GJC_CLAIM_EXCLUSIVE | GJC_CLAIM_WAIT, cli_timeout(0), &lease, &cli_error));
    if (!is_in_force(hub, gjc_claim_name(session), gjc_claim_generation(session))) {
        release_if_session_ended(hub, name);
        cli_exit(CLI_FAILED, GJC_ERR_CONFLICT, "the session of '%s' has ended", operands[1]);
    }
    cli_mark_changed();
    print_claim(gjc_claim_outcome(lease) == GJC_CLAIM_RECOVERED ? "recovered " : "leased ", lease);
    gjc_claim_free(lease);
    gjc_claim_free(session);
    free(payload);
    free(name);
    return CLI_DONE;
}

int return_worktree(char *const *operands)
{
    gjc_claim *session = require_own_session(operands[0], operands[1]);
    char *name = lease_name(operands[2], true);
    gjc_claim *lease = find_lease(operands[0], name, session);
    if (lease) {
        release_claim(operands[0], lease, "returned");
        cli_mark_changed();
        print_claim("returned ", lease);
    }
    gjc_claim_free(lease);
    gjc_claim_free(session);
    free(name);
    return CLI_DONE;
}

void release_leases(const char *hub, const gjc_claim *session)
{
    gjc_claim_list *list = NULL;
    cli_check(gjc_claims_list(open_claims(hub), gjc_claim_owner(session), 0, &list, &cli_error));
    for (size_t i = 0; i < gjc_claim_list_count(list); i++)
        if (is_lease_of(gjc_claim_list_claim(list, i), session))
            release_claim(hub, gjc_claim_list_claim(list, i), "session_ended");
    gjc_claim_list_free(list);
}
