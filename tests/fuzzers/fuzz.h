/* What the fuzzers share. Each runs in an empty working directory, and checks a property beside not crashing.
 */
#ifndef GJC_FUZZ_H
#define GJC_FUZZ_H

#include "base/json_reader.h"
#include "base/text.h"

#include <gjc/gjc.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "false: %s\n", #condition), abort()))

/* The input has a NUL after it. */
static void fuzz(char *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GJC_AUTO_FREE char *input = gjc_text_copy_n((const char *)data, size);
    REQUIRE(input);
    fuzz(input, size);
    return 0;
}

static inline void put_file(const char *path, const char *content, size_t size)
{
    GJC_AUTO_FREE char *prefix = gjc_text_copy(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (char *slash = prefix; fd < 0 && (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(prefix, 0700);
        fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    REQUIRE(fd >= 0 && write(fd, content, size) == (ssize_t)size && close(fd) == 0);
}

/* Checks that what the library gave is JSON, and frees it. */
static inline void require_json(char *json)
{
    GJC_AUTO_JSON value = NULL;
    const gjc_status status = gjc_json_parse(json, strlen(json), NULL, &value, NULL);
    REQUIRE(status == GJC_OK || status == GJC_ERR_LIMIT);
    gjc_string_free(json);
}

/* Checks that a failure comes with its error and a sentence, and frees that. Gives whether it was a success.
 */
static inline bool succeeded(gjc_status status, gjc_error **error)
{
    REQUIRE(gjc_error_status(*error) == status && status != GJC_ERR_NO_MEMORY);
    char *json = NULL;
    if (*error) {
        REQUIRE(gjc_error_message(*error)[0] && gjc_error_to_json(*error, &json, NULL) == GJC_OK);
        require_json(json);
    }
    gjc_error_free(GJC_TAKE(*error));
    return status == GJC_OK;
}

#endif
