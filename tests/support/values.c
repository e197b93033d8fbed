/* Assertions, and the strings, numbers and times that tests work with. */
#include "support/test.h"

#include "base/json_reader.h"
#include "base/json_writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <time.h>

gjc_error *err;

void clear_error(void)
{
    gjc_error_free(err);
    err = NULL;
}

void test_integers(const char *file, int line, const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

void test_order(const char *file, int line, const char *actual, const char *words)
{
    const char *rest = actual;
    for (char *word = strtok(text("%s", words), " "); word; word = strtok(NULL, " ")) {
        if (!(rest = strstr(rest, word)))
            test_fail(file, line, "<%s> is not in the order <%s>", actual, words);
        rest += strlen(word);
    }
}

void test_strings(const char *file, int line, const char *what, const char *actual, const char *expected,
                  bool as_part)
{
    const bool fits = !actual || !expected ? actual == expected
                      : as_part            ? strstr(actual, expected) != NULL
                                           : strcmp(actual, expected) == 0;
    if (!fits)
        test_fail(file, line, "%s is <%s>, %s <%s>", what, actual ? actual : "NULL",
                  as_part ? "without" : "not", expected ? expected : "NULL");
}

void test_status(const char *file, int line, const char *what, gjc_status actual, gjc_status expected)
{
    if (actual != expected)
        test_fail(file, line, "%s gave %s, not %s: %s", what, gjc_status_name(actual),
                  gjc_status_name(expected), err ? gjc_error_message(err) : "no error");
    if (strstr(what, "&err") && gjc_error_status(err) != actual)
        test_fail(file, line, "%s gave %s, but its error says %s", what, gjc_status_name(actual),
                  gjc_status_name(gjc_error_status(err)));
}

struct kept {
    void *block;
    struct kept *next;
};

static _Atomic(struct kept *) all;

const struct kept *kept_so_far(void)
{
    return all;
}

void free_kept_since(const struct kept *mark)
{
    for (struct kept *entry; (entry = all) != mark; free(entry)) {
        all = entry->next;
        free(entry->block);
    }
}

void *keep(void *block)
{
    struct kept *entry = malloc(sizeof *entry);
    CHECK(block && entry);
    entry->block = block;
    entry->next = atomic_exchange_explicit(&all, entry, memory_order_relaxed);
    return block;
}

char *text(const char *format, ...)
{
    char *result = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    return keep(result);
}

char *taken(char *string)
{
    CHECK(string);
    char *copy = text("%s", string);
    gjc_string_free(string);
    return copy;
}

char *json_at(const char *json, const char *path)
{
    GJC_AUTO_JSON root = NULL;
    CHECK_MSG(json && gjc_json_parse(json, strlen(json), NULL, &root, NULL) == GJC_OK, "not JSON: <%s>",
              json ? json : "NULL");
    const json_t *value = root;
    for (char *rest = *path ? text("%s", path) : NULL, *step; value && (step = strsep(&rest, ".")) != NULL;)
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    if (!value)
        return NULL;
    if (json_is_string(value))
        return text("%s", json_string_value(value));
    gjc_json_writer writer = {.keeps_key_order = true};
    gjc_json_value(&writer, NULL, value);
    return taken(gjc_buffer_take(&writer.text));
}

uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*seed >> 32) * bound >> 32);
}

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sleep_ms(int64_t milliseconds)
{
    struct timespec left = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000000)};
    while (nanosleep(&left, &left) != 0)
        continue;
}
