/* What any other program does to the directory, without the library. */
#include "scenario.h"

#include <errno.h>
#include <stdio.h>

#define OPEN_MAX_FILES 64

static FILE *kept_open[OPEN_MAX_FILES];
static size_t open_count;

static void reset(void)
{
    while (open_count > 0)
        (void)fclose(kept_open[--open_count]);
}

/* PATH TEXT */
static gjc_status write_file(struct call *call)
{
    FILE *file = fopen(call->words[0], "wb");
    if (!file)
        return plain_failure(call, "write");
    const bool written = fputs(call->words[1], file) >= 0;
    return fclose(file) == 0 && written ? GJC_OK : plain_failure(call, "write");
}

/* PATH. Answers with the content, or "absent". */
static gjc_status read_file(struct call *call)
{
    FILE *file = fopen(call->words[0], "rb");
    if (!file && errno != ENOENT)
        return plain_failure(call, "read");
    if (!file) {
        answer(call, "absent");
        return GJC_OK;
    }
    call->answer[fread(call->answer, 1, sizeof call->answer - 1, file)] = '\0';
    (void)fclose(file);
    return GJC_OK;
}

/* FROM TO */
static gjc_status rename_file(struct call *call)
{
    int result = rename(call->words[0], call->words[1]);
    /* C lets a rename refuse a name that is taken, and Windows does. */
    if (result != 0 && errno == EEXIST && remove(call->words[1]) == 0)
        result = rename(call->words[0], call->words[1]);
    return result == 0 ? GJC_OK : plain_failure(call, "rename");
}

/* PATH */
static gjc_status make_directory(struct call *call)
{
    return system_make_directory(call->words[0]) ? GJC_OK : plain_failure(call, "mkdir");
}

static void open_file(const char *path)
{
    FILE *file = open_count < OPEN_MAX_FILES ? fopen(path, "rb") : NULL;
    if (file)
        kept_open[open_count++] = file;
}

/* PATH. The file, or each file beneath the directory, stays open until the scenario ends. */
static gjc_status keep_open(struct call *call)
{
    const size_t before = open_count;
    system_each_file(call->words[0], open_file);
    return open_count > before ? GJC_OK : plain_failure(call, "open");
}

const struct area plain_area = {
    (const struct operation[]){{"write", write_file},
                               {"read", read_file},
                               {"rename", rename_file},
                               {"mkdir", make_directory},
                               {"open", keep_open},
                               {0}},
    (const struct scenario[]){{0}},
    reset,
};
