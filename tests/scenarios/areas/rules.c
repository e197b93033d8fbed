#include "scenario.h"

/* CHANGE TEXT. Answers with the rules. */
static gjc_status change(struct call *call)
{
    gjc_store *store = NULL;
    gjc_value *set = NULL;
    char *json = NULL;
    gjc_status status = gjc_store_open("rules", &store, &call->error);
    if (status == GJC_OK)
        status = gjc_rules_change(store, "s", "k", (int32_t)number(call->words[0]), call->words[1],
                                  PATIENCE_MS, &set, &call->error);
    if (status == GJC_OK)
        status = gjc_value_to_json(gjc_value_member(set, "rules"), &json, &call->error);
    answer(call, "%s", json ? json : "");
    gjc_string_free(json);
    gjc_value_free(set);
    gjc_store_free(store);
    return status;
}

static void deletion_stays(const struct parties *parties)
{
    must(parties->first, "rules.change %d a", GJC_RULES_ADD);
    must(parties->second, "rules.change %d a", GJC_RULES_DELETE);
    require_text(ask(parties->first, "rules.change %d b", GJC_RULES_ADD), "[\"b\"]", "the rules");
    must(parties->second, "rules.change %d leak", GJC_RULES_QUARANTINE);
    require_failure(ask(parties->first, "rules.change %d c", GJC_RULES_ADD), "refused", NULL,
                    "a quarantined set took a rule");
}

const struct area rules_area = {
    (const struct operation[]){{"rules.change", change}, {0}},
    (const struct scenario[]){{"rules.deletion_stays", deletion_stays, PAIRS}, {0}},
    NULL,
};
