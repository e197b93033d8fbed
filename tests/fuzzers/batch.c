/* The input as an intent's file, as its payload and as a marker. No recovery touches a file outside. */
#include "fuzz.h"

#include "batch/marker.h"

#include <gjc/batch.h>

static void check_plan(char *input, size_t size)
{
    GJC_AUTO_PLAN plan = {0};
    GJC_AUTO_PLAN again = {0};
    GJC_AUTO_BUFFER payload = {0};
    gjc_error *error = NULL;
    if (!succeeded(gjc_batch_plan_decode(&plan, &(gjc_buffer){.data = input, .length = size}, "p", &error),
                   &error))
        return;
    gjc_batch_plan_encode(&plan, &payload);
    REQUIRE(gjc_batch_plan_decode(&again, &payload, "p", NULL) == GJC_OK && again.count == plan.count);
    for (size_t i = 0; i < plan.count; i++)
        REQUIRE(strcmp(plan.changes[i].name, again.changes[i].name) == 0 &&
                gjc_file_differences(&plan.changes[i].before, &again.changes[i].before) == 0);
}

static void recover(void)
{
    gjc_batch *batch = NULL;
    gjc_error *error = NULL;
    (void)succeeded(gjc_batch_begin("d", 0, NULL, &batch, NULL, &error), &error);
    gjc_batch_free(batch);
    (void)unlink("d/" GJC_BATCH_INTENT "0");
    REQUIRE(access("outside/f", F_OK) == 0 && access("outside/empty", F_OK) == 0);
}

static void fuzz(char *input, size_t size)
{
    check_plan(input, size);
    put_file("outside/f", "", 0);
    put_file("d/f", "", 0);
    (void)mkdir("outside/empty", 0700);
    REQUIRE(symlink("../outside", "d/link") == 0 || access("d/link", F_OK) == 0);

    put_file("d/" GJC_BATCH_MARKER, input, size);
    put_file("d/" GJC_BATCH_INTENT "0", input, size);
    recover();

    put_file("d/" GJC_BATCH_MARKER, input, size);
    GJC_AUTO_FD const int directory = open("d", O_RDONLY);
    REQUIRE(gjc_intent_decide(&(gjc_intent){directory, GJC_BATCH_INTENT "0", "p"}, input, size, 0600, NULL) ==
            GJC_OK);
    recover();
}
