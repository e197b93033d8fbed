/* Reading the index depends neither on the size of the caller's stack nor on its locale. */
#include "index.h"
#include "support/comma_locale.h"
#include "support/stack.h"

static void use_everything(void *unused)
{
    (void)unused;
    CHECK_STR(occupant_of("."), "free");
    char *json = NULL;
    OK(gjc_sessions_to_json(read_index(), &json, &err));
    CHECK_HAS(taken(json), "[[[[[[[[");
    gjc_endpoint *endpoint = NULL;
    OK(gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    gjc_endpoint_free(endpoint);
    OK(gjc_endpoint_remove(read_index(), "s1", NULL, &err));
}

TEST(the_deepest_json_fits_a_small_stack)
{
    char deep[2 * 255 + 1] = {0};
    memset(deep, '[', 255);
    memset(deep + 255, ']', 255);
    write_file("state/sdk/s1.json",
               text("{\"version\":1,\"sessionId\":\"s1\",\"pid\":%d,\"a\":%s}", NO_PID, deep));
    const struct timespec time = {1000, 0};
    CHECK(utimensat(AT_FDCWD, "state/sdk/s1.json", (struct timespec[]){time, time}, 0) == 0);
    APPEND(.root = absolute("state"), .worktree = absolute("."),
           .more = text(",\"endpointMtimeMs\":1000000,\"masterRole\":%s", deep));
    on_small_stack(use_everything, NULL);
}

TEST(numbers_are_read_and_written_alike_in_any_locale)
{
    APPEND(.more = ",\"endpointMtimeMs\":1767225600123.5");
    use_comma_locale();
    CHECK_STR(listed("sessions.0.endpointMtimeMs"), "1767225600123.5");
    append_text(LOG, "{\"version\":4.5}\n");
    gjc_sessions *sessions = NULL;
    FAILS(GJC_ERR_UNSUPPORTED, read_with(0, 0, &sessions));
    CHECK_HAS(gjc_error_message(err), "version 4.5 ");
}
