#include "probes.h"

#include "base/checksum.h"

#include <glob.h>
#include <inttypes.h>

void write_tool(const char *path, const char *content)
{
    write_file(path, content);
    CHECK(chmod(path, 0755) == 0);
}

void edit_secretly(const char *path, const char *content)
{
    struct stat before;
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    CHECK(fd >= 0 && fstat(fd, &before) == 0);
    CHECK_INT(write(fd, content, strlen(content)), strlen(content));
    CHECK(futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}) == 0);
    close(fd);
}

gjc_probe *open_probe(const char *version)
{
    gjc_probe *probe = NULL;
    OK(gjc_probe_open("cache", "features", version, &probe, &err));
    return probe;
}

void remember(const char *path, const char *fact)
{
    gjc_probe *probe = open_probe("1");
    (void)ask(probe, path);
    OK(gjc_probe_store(probe, GJC_PROBE_SUCCESS, fact, strlen(fact), &err));
    gjc_probe_free(probe);
}

const char *ask(gjc_probe *probe, const char *path)
{
    int32_t state = -1;
    OK(gjc_probe_lookup(probe, path, &state, &err));
    CHECK((state == GJC_PROBE_MISS) == (gjc_probe_fact(probe) == NULL));
    CHECK((state == GJC_PROBE_MISS) == (gjc_probe_reason(probe) != NULL));
    return text("%s", state == GJC_PROBE_MISS ? gjc_probe_reason(probe) : gjc_probe_fact(probe));
}

const char *recall(const char *path)
{
    gjc_probe *probe = open_probe("1");
    const char *answer = ask(probe, path);
    gjc_probe_free(probe);
    return answer;
}

static size_t find_entries(char **first)
{
    glob_t found;
    if (glob("cache/*.probe", 0, NULL, &found) != 0)
        return 0;
    const size_t count = found.gl_pathc;
    *first = text("%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

size_t count_entries(void)
{
    return find_entries(&(char *){NULL});
}

char *only_entry(void)
{
    char *path = NULL;
    CHECK_INT(find_entries(&path), 1);
    return path;
}

void write_entry(const char *path, const char *json)
{
    write_file(path, text("%s\n%016" PRIx64 "\n", json, gjc_checksum(0, json, strlen(json))));
    CHECK(chmod(path, 0600) == 0);
}

void forge(const char *from, const char *to)
{
    char *json = read_file(only_entry());
    json[strcspn(json, "\n")] = '\0';
    const char *place = strstr(json, from);
    CHECK_MSG(place, "%s is not in %s", from, json);
    write_entry(only_entry(), text("%.*s%s%s", (int)(place - json), json, to, place + strlen(from)));
}
