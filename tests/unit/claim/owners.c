#include "owners.h"

gjc_claims *open_claims(void)
{
    static gjc_claims *claims;
    if (!claims)
        CHECK(gjc_claims_open("c", &claims, NULL) == GJC_OK);
    return claims;
}

char *identity_of(pid_t pid)
{
    return observed_text(pid, gjc_observation_identity);
}

gjc_status try_take(const char *name, const char *owner, uint32_t flags)
{
    gjc_claim *claim = NULL;
    const gjc_status status =
        gjc_claims_take(open_claims(), name, owner, NULL, 0, flags, 20000, &claim, &err);
    gjc_claim_free(claim);
    return status;
}

gjc_status try_transfer(const char *name, int64_t generation, const char *owner, uint32_t flags)
{
    gjc_claim *claim = NULL;
    const gjc_status status =
        gjc_claims_transfer(open_claims(), name, generation, owner, flags, 20000, &claim, &err);
    gjc_claim_free(claim);
    return status;
}

gjc_status try_release(const char *name, int64_t generation, uint32_t flags)
{
    return gjc_claims_release(open_claims(), name, generation, "detached_idle", flags, 20000, &err);
}

char *claim_json(gjc_claim *claim)
{
    char *json = NULL;
    OK(gjc_claim_to_json(claim, &json, &err));
    gjc_claim_free(claim);
    return taken(json);
}

char *report_json(gjc_report *report)
{
    char *json = NULL;
    OK(gjc_report_to_json(report, &json, &err));
    gjc_report_free(report);
    return taken(json);
}

char *take(const char *name, const char *owner, const char *payload, uint32_t flags)
{
    gjc_claim *claim = NULL;
    OK(gjc_claims_take(open_claims(), name, owner, payload, payload ? strlen(payload) : 0, flags, 20000,
                       &claim, &err));
    return claim_json(claim);
}

char *claim_of(const char *name)
{
    gjc_claim *claim = NULL;
    const gjc_status status = gjc_claims_get(open_claims(), name, &claim, NULL);
    return status == GJC_OK ? claim_json(claim) : text("%s", gjc_status_name(status));
}

char *fields(const char *json, const char *paths)
{
    if (json[0] != '{')
        return text("%s", json);
    char *result = NULL;
    for (char *rest = text("%s", paths), *path; (path = strsep(&rest, " ")) != NULL;) {
        const char *value = json_at(json, path);
        result = text("%s%s%s", result ? result : "", result ? " " : "", value ? value : "-");
    }
    return result;
}

char *names_of(const char *owner, uint32_t flags)
{
    gjc_claim_list *list = NULL;
    OK(gjc_claims_list(open_claims(), owner, flags, &list, &err));
    char *names = text("%s", "");
    for (size_t i = 0; i < gjc_claim_list_count(list); i++) {
        const gjc_claim *claim = gjc_claim_list_claim(list, i);
        names = text("%s%s:%s ", names, gjc_claim_name(claim),
                     gjc_process_verdict_name(gjc_claim_verdict(claim, NULL)));
    }
    gjc_claim_list_free(list);
    return names;
}
