/* A commit that was replacing the disabled plugin tide 1.0.0 by 2.0.0 when its process died. */
#include "samples.h"

#include <gjc/registry.h>

#define ROOT "agent/gjc-plugins"

/* Each plugin as "name version on|off;". */
static const char *plugins(const gjc_registry_options *options, int32_t mode)
{
    gjc_registry *registry = NULL;
    OK(gjc_registry_read(options, GJC_REGISTRY_USER, mode, &registry, &err));
    const char *all = "";
    for (size_t i = 0; i < gjc_registry_count(registry); i++) {
        all = text("%s%s %s %s;", all, gjc_registry_name(registry, i), gjc_registry_version(registry, i),
                   gjc_registry_is_enabled(registry, i) ? "on" : "off");
        CHECK(!gjc_registry_failure_code(registry, i));
    }
    gjc_registry_free(registry);
    return all;
}

TEST_EACH(an_interrupted_commit_is_undone_or_finished_as_it_was_decided, 2)
{
    need_local_file_system();
    unpack(each ? "1.0.0/registry-decided" : "1.0.0/registry-undecided");
    CHECK(exists(ROOT "/.transaction/journal.json"));
    const char *version = each ? "2.0.0" : "1.0.0";
    gjc_registry_options *options = NULL;
    OK(gjc_registry_options_new(&options, &err));
    OK(gjc_registry_options_set_agent_directory(options, "agent", &err));
    CHECK_STR(plugins(options, GJC_REGISTRY_RAW), text("moon 1.0.0 on;tide %s off;", version));
    CHECK_STR(plugins(options, GJC_REGISTRY_EFFECTIVE), text("moon 1.0.0 on;tide %s off;", version));

    gjc_registry_transaction *transaction = NULL;
    OK(gjc_registry_begin(options, GJC_REGISTRY_USER, 0, 5000, &transaction, &err));
    OK(gjc_registry_transaction_remove(transaction, "moon", &err));
    OK(gjc_registry_transaction_enable(transaction, "tide", NULL, &err));
    OK(gjc_registry_transaction_commit(transaction, NULL, &err));
    gjc_registry_transaction_free(transaction);
    CHECK_STR(plugins(options, GJC_REGISTRY_EFFECTIVE), text("tide %s on;", version));
    CHECK_STR(read_file(ROOT "/tide/tone.md"), text("Be brief, %s.\n", version));
    CHECK_STR(list_directory(ROOT), "registry.json tide");
    gjc_registry_options_free(options);
}
