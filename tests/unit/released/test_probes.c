/* Entries of the probe cache. */
#include "samples.h"

#include <gjc/probe.h>

#include <inttypes.h>
#include <time.h>

#define TOOL "/proc/self/cwd/tool"

static const struct {
    const char *prober;
    const char *file;
    int32_t state;
    const char *fact;
} entries[] = {
    {"version", "cache/26092838491140e6.probe", GJC_PROBE_SUCCESS, "{\"version\": \"2.1\"}"},
    {"features", "cache/23e5b37fca41f808.probe", GJC_PROBE_FAILURE, "\"no such option\""},
};

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ (sum >> 32);
}

/* Ends an entry's first line with the checksum that docs/formats.md describes. */
static char *with_checksum(const char *line)
{
    const size_t length = strlen(line);
    uint64_t sum = 0;
    for (size_t start = 0; start < length; start += 8) {
        uint64_t word = 0;
        for (size_t i = start; i < length && i < start + 8; i++)
            word |= (uint64_t)(unsigned char)line[i] << 8 * (i - start);
        sum = mix(sum, word);
    }
    return text("%s\n%016" PRIx64 "\n", line, mix(sum, length));
}

static char *first_line(const char *file)
{
    char *content = read_file(file);
    return strsep(&content, "\n");
}

static gjc_probe *look_up(const char *prober, int32_t expected)
{
    gjc_probe *probe = NULL;
    int32_t state = -1;
    OK(gjc_probe_open("cache", prober, "1", &probe, &err));
    OK(gjc_probe_set_lifetimes(probe, -1, -1, &err));
    OK(gjc_probe_lookup(probe, TOOL, &state, &err));
    CHECK_MSG(state == expected, "the state is %d, because of %s", (int)state, gjc_probe_reason(probe));
    return probe;
}

TEST_EACH(an_entry_about_another_file_is_read_and_replaced, COUNT(entries))
{
    unpack_verbatim("1.0.0/probes");
    const char *line = first_line(entries[each].file);
    CHECK_STR(with_checksum(line), read_file(entries[each].file));
    gjc_probe *probe = look_up(entries[each].prober, GJC_PROBE_MISS);
    /* Only an entry that was read whole gives either reason. */
    const bool is_ahead_of_clock = strtoll(json_at(line, "checkedAtMs"), NULL, 10) / 1000 >= time(NULL);
    CHECK_STR(gjc_probe_reason(probe), is_ahead_of_clock ? "future" : "changed");
    OK(gjc_probe_store(probe, GJC_PROBE_SUCCESS, "3", 1, &err));
    gjc_probe_free(probe);
    probe = look_up(entries[each].prober, GJC_PROBE_SUCCESS);
    CHECK_STR(gjc_probe_fact(probe), "3");
    gjc_probe_free(probe);
}

TEST_EACH(an_entry_about_this_file_is_a_hit, COUNT(entries))
{
    unpack("1.0.0/probes");
    const char *line = with_inode_of(first_line(entries[each].file), "tool");
    /* The sample's time may lie ahead of this machine's clock. */
    const char *digits = strstr(line, "\"checkedAtMs\":\"") + strlen("\"checkedAtMs\":\"");
    write_file(entries[each].file,
               with_checksum(text("%.*s1%s", (int)(digits - line), line, strchr(digits, '"'))));
    gjc_probe *probe = look_up(entries[each].prober, entries[each].state);
    CHECK_STR(gjc_probe_fact(probe), entries[each].fact);
    gjc_probe_free(probe);
}
