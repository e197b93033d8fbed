#include "skills/fold.h"

#include "base/text.h"

#include <utf8proc.h>

/* utf8proc sorts a run of combining marks in quadratic time. No real text has a run of more than 30 (UAX #15,
 * "Stream-Safe Text Format"), so a longer one is normalised in pieces. */
#define MARKS_MAX 32

enum {
    CAPITAL_DOTTED_I = 0x130,
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2
};

int32_t gjc_fold_next(const char **text, const char *end)
{
    int32_t code_point = (unsigned char)**text;
    const utf8proc_ssize_t size =
        code_point < 0x80 ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)*text, end - *text, &code_point);
    *text += size > 0 ? size : 1;
    return code_point;
}

static bool is_mark(utf8proc_category_t category)
{
    return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static bool is_cased(int32_t code_point)
{
    const utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

static bool is_case_ignorable(int32_t code_point)
{
    const utf8proc_category_t category = utf8proc_category(code_point);
    return is_mark(category) || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK || code_point == '\'' || code_point == '.' || code_point == ':';
}

static bool starts_cased(const char *text, const char *end)
{
    while (text < end) {
        const int32_t code_point = gjc_fold_next(&text, end);
        if (!is_case_ignorable(code_point))
            return is_cased(code_point);
    }
    return false;
}

/* utf8proc maps one code point to one, which leaves out two cases. */
void gjc_fold_lower(gjc_buffer *out, const char *text, size_t length)
{
    bool follows_cased = false;
    for (const char *end = text + length; text < end;) {
        const int32_t code_point = gjc_fold_next(&text, end);
        const bool is_final = code_point == CAPITAL_SIGMA && follows_cased && !starts_cased(text, end);
        utf8proc_uint8_t bytes[4];
        gjc_buffer_add(
            out, bytes,
            (size_t)utf8proc_encode_char(is_final ? FINAL_SIGMA : utf8proc_tolower(code_point), bytes));
        if (code_point == CAPITAL_DOTTED_I)
            gjc_buffer_add_text(out, "\xCC\x87");
        if (!is_case_ignorable(code_point))
            follows_cased = is_cased(code_point);
    }
}

static void add_normalized(gjc_buffer *out, const char *text, size_t length, utf8proc_option_t options)
{
    /* A byte decomposes into at most two code points, and encoding them again takes one more byte. */
    const size_t most = 2 * length;
    GJC_AUTO_FREE int32_t *code_points = gjc_os_realloc(NULL, (most + 1) * sizeof *code_points);
    utf8proc_ssize_t count =
        code_points ? utf8proc_decompose((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length,
                                         code_points, (utf8proc_ssize_t)most, options)
                    : -1;
    if (count >= 0)
        count = (size_t)count <= most ? utf8proc_reencode(code_points, count, options) : -1;
    if (count >= 0)
        gjc_buffer_add(out, code_points, (size_t)count);
    else
        out->failed = true;
}

static size_t ascii_length(const char *text, size_t length)
{
    size_t count = 0;
    for (uint64_t word; length - count >= sizeof word; count += sizeof word) {
        memcpy(&word, text + count, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (count < length && !(text[count] & 0x80))
        count++;
    return count;
}

static void lower_all_ascii(char *text, size_t length)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t done = 0;
    for (uint64_t word; length - done >= sizeof word; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        /* A byte's top bit is set by the first sum from 'A' on, and by the second after 'Z'. */
        word |= ((word + ones * (0x80 - 'A')) & ~(word + ones * (0x7F - 'Z')) & ones * 0x80) >> 2;
        memcpy(text + done, &word, sizeof word);
    }
    for (; done < length; done++)
        text[done] = gjc_ascii_lower(text[done]);
}

/* ASCII is composed already, so utf8proc sees only the rest, with the one letter that it may attach to. */
static void add_composed(gjc_buffer *out, const char *text, size_t length, bool folds_case)
{
    for (const char *end = text + length; text < end && !out->failed;) {
        size_t plain = ascii_length(text, (size_t)(end - text));
        plain -= plain > 0 && text + plain < end;
        gjc_buffer_add(out, text, plain);
        if (folds_case && !out->failed)
            lower_all_ascii(out->data + out->length - plain, plain);
        text += plain;

        const char *run = text;
        for (size_t marks = 0; text < end && (text == run || (*text & 0x80)) && marks < MARKS_MAX;)
            marks = is_mark(utf8proc_category(gjc_fold_next(&text, end))) ? marks + 1 : 0;
        if (text > run)
            add_normalized(out, run, (size_t)(text - run),
                           UTF8PROC_COMPOSE | UTF8PROC_STABLE | (folds_case ? UTF8PROC_CASEFOLD : 0));
    }
}

void gjc_fold_compose(gjc_buffer *out, const char *text, size_t length)
{
    add_composed(out, text, length, false);
}

void gjc_fold_for_search(gjc_buffer *out, const char *text, size_t length)
{
    add_composed(out, text, length, true);
}

void gjc_fold_identity(gjc_buffer *out, const char *name, size_t length)
{
    while (length > 0 && (name[length - 1] == '.' || name[length - 1] == ' '))
        length--;
    GJC_AUTO_BUFFER lower = {0};
    gjc_fold_lower(&lower, name, length);
    out->failed |= lower.failed;
    if (lower.length > 0)
        gjc_fold_compose(out, lower.data, lower.length);
}
