#include "samples.h"

#include <gjc/file.h>

#define MADE_IN "/srv/sample"

static char *working_directory(void)
{
    return keep(realpath(".", NULL));
}

char *in_sample(const char *path)
{
    return text("%s/%s", working_directory(), path);
}

static char *replace_all(const char *whole, const char *part, const char *replacement)
{
    const char *found = strstr(whole, part);
    return found ? text("%.*s%s%s", (int)(found - whole), whole, replacement,
                        replace_all(found + strlen(part), part, replacement))
                 : text("%s", whole);
}

static void create(char *heading, const char *content)
{
    const char *kind = strsep(&heading, " ");
    const mode_t mode = (mode_t)strtoul(strsep(&heading, " "), NULL, 8);
    const char *path = heading;
    if (strcmp(kind, "symlink") == 0) {
        CHECK(symlink(content, path) == 0);
        return;
    }
    if (strcmp(kind, "directory") == 0)
        make_directories(path);
    else
        write_file(path, content);
    CHECK(chmod(path, mode) == 0);
}

static void unpack_as(const char *name, const char *directory)
{
    const struct sample *sample = samples;
    while (sample->name && strcmp(sample->name, name) != 0)
        sample++;
    CHECK_MSG(sample->name, "there is no sample %s", name);
    for (char *rest = text("%s", (const char *)sample->text); *rest;) {
        char *heading = strsep(&rest, "\n");
        const char *content = "";
        while (*rest == '|' || *rest == '\\') {
            const char *line = strsep(&rest, "\n");
            content = text("%s%s%s", content, line + 1, *line == '|' ? "\n" : "");
        }
        create(heading, replace_all(content, MADE_IN, directory));
    }
}

void unpack(const char *name)
{
    unpack_as(name, working_directory());
}

void unpack_verbatim(const char *name)
{
    unpack_as(name, MADE_IN);
}

char *with_inode_of(const char *stored, const char *path)
{
    static const char *const keys[] = {"dev",     "ino",        "mtimeNs",   "ctimeNs",
                                       "birthNs", "generation", "parentDev", "parentIno"};
    gjc_file_identity *identity = NULL;
    char *json = NULL;
    OK(gjc_file_identify(path, 0, &identity, &err));
    OK(gjc_file_identity_to_json(identity, &json, &err));
    gjc_file_identity_free(identity);
    const char *current = taken(json);
    char *result = text("%s", stored);
    for (size_t i = 0; i < COUNT(keys); i++) {
        const char *start = text(",\"%s\":\"", keys[i]);
        const char *member = strstr(result, start);
        if (!member)
            continue;
        const char *value = json_at(current, keys[i]);
        result = text("%.*s%s%s", (int)(member - result), result, value ? text("%s%s\"", start, value) : "",
                      strchr(member + strlen(start), '"') + 1);
    }
    return result;
}

char *outcomes_of(gjc_report *report)
{
    const char *all = "";
    for (size_t i = 0; i < gjc_report_count(report); i++)
        all =
            text("%s%s%s %s", all, i ? ", " : "", gjc_report_outcome(report, i), gjc_report_path(report, i));
    gjc_report_free(report);
    return replace_all(all, in_sample(""), "");
}
