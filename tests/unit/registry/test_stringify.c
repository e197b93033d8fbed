/* Our JSON writer beside node's JSON.stringify, on generated values, and the reader's shortcuts. */
#include "support/test.h"

#include "base/json_reader.h"
#include "base/json_writer.h"

#include <math.h>

static void put_number(FILE *out, uint64_t *seed)
{
    uint64_t bits = (uint64_t)random_below(seed, UINT32_MAX) << 32 | random_below(seed, UINT32_MAX);
    const char *sign = random_below(seed, 2) ? "-" : "";
    switch (random_below(seed, 6)) {
    case 0:
        fprintf(out, "%s%u", sign, random_below(seed, 1000));
        return;
    case 1: /* around the changes of layout, at 1e-7 and 1e21 */
        fprintf(out, "%s%u.%ue%d", sign, random_below(seed, 1000), random_below(seed, 1000),
                (int)random_below(seed, 40) - 14);
        return;
    case 2:
        fprintf(out, "%s%llu", sign, (unsigned long long)(bits >> random_below(seed, 16)));
        return;
    case 3: /* a power of two, where the gaps differ, or its neighbour */
        bits = (bits & UINT64_C(0x7FF) << 52) + random_below(seed, 3) - 1;
        break;
    case 4: /* subnormal */
        bits >>= 12 + random_below(seed, 52);
        break;
    default:
        break;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    fprintf(out, "%.17g", isfinite(value) ? value : 0.5);
}

static void put_string(FILE *out, uint64_t *seed)
{
    static const char *const pieces[] = {"\\\"",    "\\\\",    "\\/",    "é", "한",
                                         "😀",       "\x7f",    "[",      "{", "\\ud83d\\ude00",
                                         "\\u2028", "\\ufeff", "\\uffff"};
    const uint32_t rarity = 1 + random_below(seed, 30);
    fputc('"', out);
    for (uint32_t left = random_below(seed, 40); left > 0; left--) {
        if (random_below(seed, rarity) > 0)
            fputc(" !#09AZ]az~"[random_below(seed, 11)], out);
        else if (random_below(seed, 2))
            fputs(pieces[random_below(seed, COUNT(pieces))], out);
        else
            fprintf(out, "\\u%04X", 1 + random_below(seed, 0xA0));
    }
    fputc('"', out);
}

static void put_key(FILE *out, uint64_t *seed)
{
    static const char *const keys[] = {
        "",           "0",          "00",        "01",     "-1",
        "1.5",        "1e3",        "2 ",        "a",      "b",
        "4294967294", "4294967295", "__proto__", "length", "99999999999999999999"};
    const uint32_t kind = random_below(seed, 3);
    if (kind == 0)
        fprintf(out, "\"%s\":", keys[random_below(seed, COUNT(keys))]);
    else if (kind == 1)
        fprintf(out, "\"%u\":", random_below(seed, 120));
    else
        put_string(out, seed), fputc(':', out);
}

static void put_value(FILE *out, uint64_t *seed, int depth)
{
    static const char *const words[] = {"true", "false", "null", "-0", "\"a\\u0000b\""};
    const uint32_t kind = depth == 0 ? 5 + random_below(seed, 2) : random_below(seed, depth < 12 ? 7 : 5);
    if (kind < 2) {
        put_number(out, seed);
    } else if (kind < 4) {
        put_string(out, seed);
    } else if (kind == 4) {
        fputs(words[random_below(seed, COUNT(words))], out);
    } else {
        fputc(kind == 5 ? '[' : '{', out);
        for (uint32_t left = random_below(seed, 8); left > 0; left--) {
            if (kind == 6)
                put_key(out, seed);
            put_value(out, seed, depth + 1);
            fputs(left > 1 ? "," : "", out);
        }
        fputc(kind == 5 ? ']' : '}', out);
    }
}

TEST_EACH(the_writer_equals_json_stringify, 2)
{
    if (run("command -v node").status != 0)
        SKIP("node is not installed");
    uint64_t seed = 20 + (uint64_t)each;
    FILE *out = fopen("values", "we");
    CHECK(out);
    enum {
        VALUES = 2000
    };
    for (int i = 0; i < VALUES; i++) {
        put_value(out, &seed, 0);
        fputc('\n', out);
    }
    CHECK(fclose(out) == 0);
    write_file("stringify.js", "const fs = require('fs');\n"
                               "const lines = fs.readFileSync('values', 'utf8').split('\\n').slice(0, -1);\n"
                               "const write = l => JSON.stringify(JSON.parse(l), null, +process.argv[2]);\n"
                               "fs.writeFileSync('expected', lines.map(write).join('\\x1e'));\n");
    CHECK_INT(run("node stringify.js %d", 2 * each).status, 0);

    char *values = read_file("values");
    char *expected = read_file("expected");
    for (int i = 0; i < VALUES; i++) {
        const char *line = strsep(&values, "\n");
        GJC_AUTO_JSON value = NULL;
        OK(gjc_json_parse(line, strlen(line), NULL, &value, &err));
        GJC_AUTO_JSON_WRITER writer = {.indented = each};
        gjc_json_value(&writer, NULL, value);
        CHECK_STR(writer.text.data, strsep(&expected, "\x1e"));

        GJC_AUTO_JSON again = NULL;
        OK(gjc_json_parse(writer.text.data, writer.text.length, NULL, &again, &err));
        CHECK(json_equal(again, value));
    }
    CHECK(!expected);
}

TEST(escaped_quotes_and_indentation_do_not_hide_nesting)
{
    static const char *const fillers[] = {"\"\\\\\",", "\"\\\"]\",", "\n    ", "\n         ", "\"\","};
    for (size_t i = 0; i < COUNT(fillers); i++) {
        for (int depth = GJC_JSON_DEPTH_MAX; depth <= GJC_JSON_DEPTH_MAX + 1; depth++) {
            GJC_AUTO_BUFFER json = {0};
            for (int level = 0; level < depth; level++)
                gjc_buffer_format(&json, "[%s", fillers[i]);
            gjc_buffer_add_char(&json, '0');
            for (int level = 0; level < depth; level++)
                gjc_buffer_add_char(&json, ']');
            GJC_AUTO_JSON value = NULL;
            FAILS(depth > GJC_JSON_DEPTH_MAX ? GJC_ERR_LIMIT : GJC_OK,
                  gjc_json_parse(json.data, json.length, NULL, &value, &err));
        }
    }
}

TEST(skipping_indentation_changes_neither_values_nor_columns)
{
    static const char *const bad[][2] = {
        {"[1\n    2]", "5"}, {"[tr\n  ue]", "3"}, {"{\n      \"a\" 1}", "11"}, {"\"a\n  b\"", "2"}};
    json_t *value = NULL;
    for (size_t i = 0; i < COUNT(bad); i++) {
        FAILS(GJC_ERR_INVALID, gjc_json_parse(bad[i][0], strlen(bad[i][0]), NULL, &value, &err));
        CHECK_STR(json_at(gjc_error_details(err), "column"), bad[i][1]);
    }
    /* jansson asks for 1024 bytes at a time. */
    for (int width = 1000; width < 1040; width++) {
        const char *json = text("[\n     \"%*sé\",\n  \"  \"\n]\n  ", width, "");
        CHECK_STR(json_at(json, "0"), text("%*sé", width, ""));
        CHECK_STR(json_at(json, "1"), "  ");
    }
}
