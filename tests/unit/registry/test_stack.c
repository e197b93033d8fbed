#include "plugins.h"

#include "support/stack.h"

static const char *nest(const char *opening, const char *middle, const char *closing, int levels)
{
    while (levels-- > 0)
        middle = text("%s%s%s", opening, middle, closing);
    return middle;
}

static void add_read_and_remove(void *unused)
{
    (void)unused;
    add("b");
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "p");
    OK(transact(disable, "p", NULL, &err));
    uninstall("p");
}

static const struct {
    const char *opening;
    const char *closing;
    int levels;
} schemas[] = {
    {"{'not':", "}", 64},
    {"{'properties':{'a':", "}}", 64},
    {"{'x':", "}", 140},
    {"{'x':", "}", 253},
    {"{'x':[", "]}", 70},
    {"{'dependencies':{'a':", "}}", 70},
    {"{'nullable':true,'x':", "}", 140},
};

TEST_EACH(the_deepest_schemas_fit_a_small_stack, COUNT(schemas))
{
    set_up();
    write_file("b/f", "");
    write_manifest("b", "p",
                   text("'tools':[{'name':'t','path':'f','schema':%s}]",
                        nest(schemas[each].opening, "true", schemas[each].closing, schemas[each].levels)));
    on_small_stack(add_read_and_remove, NULL);
}

/* As overlayfs does for the directories of an image. */
static int refuse_to_rename_directories(const char *call, const char *path)
{
    return strncmp(call, "rename", 6) == 0 && (strcmp(path, "old-0") == 0 || strcmp(path, "d") == 0) ? EXDEV
                                                                                                     : 0;
}

TEST_EACH(the_deepest_bundles_fit_a_small_stack, 3)
{
    set_up();
    skip_syncs();
    const char *path = nest("d/", "f", "", each == 2 ? 1500 : 63);
    write_file(text("b/%s", path), "");
    write_manifest("b", "p", text("'tools':['%s']", path));
    if (each == 1)
        fault_watch(refuse_to_rename_directories);
    on_small_stack(add_read_and_remove, NULL);
}

static void put_and_read(void *entry)
{
    OK(transact(put, entry, NULL, &err));
    OK(transact(disable, "p", NULL, &err));
    CHECK_HAS(read_json(GJC_REGISTRY_MIGRATING), "missing_file");
}

TEST(the_deepest_registry_fits_a_small_stack)
{
    set_up();
    on_small_stack(put_and_read,
                   replaced(bare_entry("p", absolute("p")), "\"1\"", nest("{\"a\":", "1", "}", 253)));
}
