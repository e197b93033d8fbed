/* Identities of processes, files, trees and images: what is accepted is written as text that reads back. */
#include "fuzz.h"

#include "process/identity.h"

#define ROUND_TRIP(type, input, size)                                                                       \
    do {                                                                                                    \
        __typeof__(type) *first = NULL;                                                                     \
        __typeof__(type) *second = NULL;                                                                    \
        gjc_error *error = NULL;                                                                            \
        GJC_AUTO_FREE char *written = NULL;                                                                 \
        GJC_AUTO_FREE char *rewritten = NULL;                                                               \
        if (succeeded(type##_from_json(input, size, &first, &error), &error)) {                             \
            REQUIRE(type##_to_json(first, &written, NULL) == GJC_OK);                                       \
            REQUIRE(type##_from_json(written, strlen(written), &second, NULL) == GJC_OK);                   \
            REQUIRE(type##_to_json(second, &rewritten, NULL) == GJC_OK && strcmp(written, rewritten) == 0); \
        }                                                                                                   \
        type##_free(first);                                                                                 \
        type##_free(second);                                                                                \
    } while (0)

static void process_identity(const char *input)
{
    gjc_process_id id;
    gjc_error *error = NULL;
    if (!succeeded(gjc_process_id_parse(input, &id, &error), &error))
        return;
    char text[GJC_PROCESS_ID_SIZE];
    gjc_process_id again;
    gjc_process_id_format(&id, text);
    REQUIRE(gjc_process_id_parse(text, &again, NULL) == GJC_OK);
    REQUIRE(id.pid > 0 && again.pid == id.pid && again.ticks == id.ticks && again.serial == id.serial);
}

static void fuzz(char *input, size_t size)
{
    process_identity(input);
    ROUND_TRIP(gjc_file_identity, input, size);
    ROUND_TRIP(gjc_tree, input, size);
    ROUND_TRIP(gjc_image, input, size);
}
