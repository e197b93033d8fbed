/* Any registry.json is read or refused. It is only read, since an entry's paths may lead anywhere. */
#include "fuzz.h"

static void fuzz(char *input, size_t size)
{
    put_file(".gjc/gjc-plugins/registry.json", input, size);
    gjc_registry *registry = NULL;
    gjc_error *error = NULL;
    char *text = NULL;
    for (int32_t mode = GJC_REGISTRY_EFFECTIVE; mode <= GJC_REGISTRY_RAW; mode++) {
        if (!succeeded(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, mode, &registry, &error), &error))
            continue;
        REQUIRE(gjc_registry_to_json(registry, &text, NULL) == GJC_OK);
        require_json(text);
        for (size_t i = 0; i < gjc_registry_count(registry); i++) {
            REQUIRE(gjc_registry_name(registry, i));
            if (succeeded(gjc_registry_fingerprint(registry, i, &text, &error), &error))
                gjc_string_free(text);
        }
        gjc_registry_free(registry);
    }
}
