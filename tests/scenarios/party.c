/* Performs operations. A request is "OPERATION [ARGUMENT]...", and its reply is "STATUS [TEXT]". */
#include "roles.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct channel *requests;
static char timed_out[LINE_SIZE];

void answer(struct call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call->answer, sizeof call->answer, format, arguments);
    va_end(arguments);
}

int64_t number(const char *text)
{
    return strtoll(text, NULL, 10);
}

gjc_status plain_failure(struct call *call, const char *action)
{
    answer(call, "a plain %s fails here: %s", action, strerror(errno));
    return PLAIN_FAILED;
}

const char *timed_out_path(void)
{
    return timed_out;
}

bool is_interrupted(void)
{
    char line[LINE_SIZE];
    return channel_receive(requests, line, 0) != LATE;
}

const struct operation *find_operation(const char *name)
{
    for (const struct area *const *area = areas; *area; area++)
        for (const struct operation *operation = (*area)->operations; operation->name; operation++)
            if (strcmp(operation->name, name) == 0)
                return operation;
    (void)fprintf(stderr, "scenarios: there is no operation %s\n", name);
    exit(2);
}

static gjc_status perform(const char *name, struct call *call, const char *directory)
{
    if (strcmp(name, "enter") == 0) {
        const bool entered = system_enter_directory(directory) && system_enter_directory(call->words[0]);
        return entered ? GJC_OK : plain_failure(call, "change of directory");
    }
    if (strcmp(name, "reset") != 0)
        return find_operation(name)->perform(call);
    for (const struct area *const *area = areas; *area; area++)
        if ((*area)->reset)
            (*area)->reset();
    return GJC_OK;
}

static const char *status_name(gjc_status status)
{
    if (status == PLAIN_FAILED)
        return "plain_failed";
    if (status == PROGRAM_BROKE)
        return "program_broke";
    return status == PROGRAM_FAILED ? "program_failed" : gjc_status_name(status);
}

int run_party(struct channel *side, const char *directory)
{
    char name[LINE_SIZE];
    requests = side;
    while (channel_receive(side, name, -1) == ARRIVED) {
        /* The operation that this was meant for has ended by itself. */
        if (strcmp(name, "interrupt") == 0)
            continue;
        const char *words[WORDS_MAX + 1] = {0};
        char *rest = split_word(name);
        for (size_t i = 0; *rest && i < WORDS_MAX; i++) {
            words[i] = rest;
            rest = split_word(rest);
        }
        struct call call = {.words = words};
        const gjc_status status = perform(name, &call, directory);
        if (status == GJC_ERR_TIMEOUT && gjc_error_path(call.error))
            (void)snprintf(timed_out, sizeof timed_out, "%s", gjc_error_path(call.error));
        channel_send(side, "%s %s", status_name(status),
                     call.error ? gjc_error_message(call.error) : call.answer);
        gjc_error_free(call.error);
    }
    return 0;
}
