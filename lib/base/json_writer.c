#include "base/json_writer.h"

#include "base/json_number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* The writer adds a few bytes at a time, so the usual case of enough room costs no call. */
static inline char *room_for(gjc_buffer *out, size_t size)
{
    return out->capacity - out->length > size ? out->data + out->length : gjc_buffer_reserve(out, size);
}

static inline void end_at(gjc_buffer *out, char *end)
{
    *end = '\0';
    out->length = (size_t)(end - out->data);
}

static inline void add_byte(gjc_buffer *out, char byte)
{
    char *room = room_for(out, 1);
    if (room) {
        *room = byte;
        end_at(out, room + 1);
    }
}

/* Whether each of eight bytes is ASCII that needs no escape. A borrow starts only at a byte that is not. */
static inline bool is_plain_word(uint64_t word)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    return ((word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) &
            ones * 0x80) == 0;
}

/* Copies text, and gives up at a byte that needs a closer look. */
static inline bool copy_plain(char *to, const char *text, size_t length)
{
    uint64_t word;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) {
            const unsigned char byte = (unsigned char)text[i];
            if (byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\')
                return false;
            to[i] = text[i];
        }
        return true;
    }
    const size_t last = length - sizeof word;
    for (size_t i = 0;; i += sizeof word) {
        const size_t at = i < last ? i : last;
        memcpy(&word, text + at, sizeof word);
        if (!is_plain_word(word))
            return false;
        memcpy(to + at, &word, sizeof word);
        if (at == last)
            return true;
    }
}

static void add_escaped(gjc_buffer *out, const char *text, size_t length)
{
    static const char named[] = "\"\\\b\f\n\r\t";
    size_t start = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (byte >= 0x20 && byte != '"' && byte != '\\')
            continue;
        gjc_buffer_add(out, text + start, i - start);
        start = i + 1;
        const char *found = memchr(named, byte, sizeof named - 1);
        if (found)
            gjc_buffer_add(out, (const char[]){'\\', "\"\\bfnrt"[found - named]}, 2);
        else
            gjc_buffer_format(out, "\\u%04x", byte);
    }
    gjc_buffer_add(out, text + start, length - start);
}

enum string_kind {
    TEXT,
    PATH,
    KEY,
};

/* Not valid UTF-8, so it stands for nothing else. */
#define NUL_IN_KEY "\xC0\x80"

const char *gjc_json_make_key(gjc_buffer *key, const char *text, size_t length)
{
    gjc_buffer_set_length(key, 0);
    for (const char *nul; (nul = memchr(text, '\0', length)); text = nul + 1) {
        gjc_buffer_add(key, text, (size_t)(nul - text));
        gjc_buffer_add_text(key, NUL_IN_KEY);
        length -= (size_t)(nul + 1 - text);
    }
    gjc_buffer_add(key, text, length);
    return key->failed ? NULL : key->data ? key->data : "";
}

static void add_any_string(gjc_buffer *out, const char *text, size_t length, enum string_kind kind)
{
    gjc_buffer_add_char(out, '"');
    for (;;) {
        const size_t valid = gjc_utf8_prefix(text, length);
        add_escaped(out, text, valid);
        if (valid == length)
            break;
        const bool is_nul = kind == KEY && strncmp(text + valid, NUL_IN_KEY, 2) == 0;
        if (is_nul)
            gjc_buffer_add_text(out, "\\u0000");
        /* No path holds a NUL, so this spelling is lossless, and a reader unaware of it opens nothing. */
        else if (kind == PATH)
            gjc_buffer_format(out, "\\u0000%02x", (unsigned char)text[valid]);
        else
            gjc_buffer_add_as_utf8(out, text + valid, 1);
        text += valid + 1 + is_nul;
        length -= valid + 1 + is_nul;
    }
    gjc_buffer_add_char(out, '"');
}

static void add_string(gjc_buffer *out, const char *text, size_t length, enum string_kind kind)
{
    char *room = room_for(out, length + 2);
    if (room && copy_plain(room + 1, text, length)) {
        room[0] = room[length + 1] = '"';
        end_at(out, room + length + 2);
    } else {
        add_any_string(out, text, length, kind);
    }
}

static void new_line(gjc_json_writer *writer)
{
    enum {
        STRIDE = 16
    }; /* a fixed size is filled without a call */
    const size_t indent = 2 * writer->depth;
    char *room = writer->indented ? room_for(&writer->text, 1 + indent + STRIDE) : NULL;
    if (!room)
        return;
    room[0] = '\n';
    for (size_t i = 0; i < indent; i += STRIDE)
        memset(room + 1 + i, ' ', STRIDE);
    end_at(&writer->text, room + 1 + indent);
}

static void begin_item(gjc_json_writer *writer, const char *key)
{
    if (writer->depth > 0) {
        if (writer->has_sibling)
            add_byte(&writer->text, ',');
        new_line(writer);
    }
    writer->has_sibling = true;
    if (key) {
        add_string(&writer->text, key, strlen(key), KEY);
        add_byte(&writer->text, ':');
        if (writer->indented)
            add_byte(&writer->text, ' ');
    }
}

static void open_container(gjc_json_writer *writer, char bracket)
{
    add_byte(&writer->text, bracket);
    writer->depth++;
    writer->has_sibling = false;
}

static void close_container(gjc_json_writer *writer, char bracket)
{
    writer->depth--;
    if (writer->has_sibling)
        new_line(writer);
    writer->has_sibling = true;
    add_byte(&writer->text, bracket);
}

void gjc_json_writer_clear(gjc_json_writer *writer)
{
    gjc_buffer_clear(&writer->text);
}

void gjc_json_begin_object(gjc_json_writer *writer, const char *key)
{
    begin_item(writer, key);
    open_container(writer, '{');
}

void gjc_json_end_object(gjc_json_writer *writer)
{
    close_container(writer, '}');
}

void gjc_json_begin_array(gjc_json_writer *writer, const char *key)
{
    begin_item(writer, key);
    open_container(writer, '[');
}

void gjc_json_end_array(gjc_json_writer *writer)
{
    close_container(writer, ']');
}

static void write_string(gjc_json_writer *writer, const char *key, const char *text, bool is_path)
{
    begin_item(writer, key);
    if (text)
        add_string(&writer->text, text, strlen(text), is_path ? PATH : TEXT);
    else
        gjc_buffer_add_text(&writer->text, "null");
}

void gjc_json_text(gjc_json_writer *writer, const char *key, const char *text)
{
    write_string(writer, key, text, false);
}

void gjc_json_path(gjc_json_writer *writer, const char *key, const char *path)
{
    write_string(writer, key, path, true);
}

void gjc_json_boolean(gjc_json_writer *writer, const char *key, bool value)
{
    begin_item(writer, key);
    gjc_buffer_add_text(&writer->text, value ? "true" : "false");
}

void gjc_json_integer(gjc_json_writer *writer, const char *key, int64_t value)
{
    begin_item(writer, key);
    gjc_buffer_add_integer(&writer->text, value);
}

void gjc_json_number(gjc_json_writer *writer, const char *key, double value)
{
    begin_item(writer, key);
    gjc_buffer_add_number(&writer->text, value);
}

void gjc_json_uint64(gjc_json_writer *writer, const char *key, uint64_t value)
{
    begin_item(writer, key);
    gjc_buffer_format(&writer->text, "\"%" PRIu64 "\"", value);
}

void gjc_json_int64(gjc_json_writer *writer, const char *key, int64_t value)
{
    begin_item(writer, key);
    gjc_buffer_format(&writer->text, "\"%" PRId64 "\"", value);
}

void gjc_json_raw(gjc_json_writer *writer, const char *key, const char *json, size_t length)
{
    begin_item(writer, key);
    gjc_buffer_add(&writer->text, json, length);
}

/* JavaScript lists keys that are array indices first, in ascending order. */
static bool is_index(void *member, uint64_t *index)
{
    const char *key = json_object_iter_key(member);
    if (key[0] < '0' || key[0] > '9')
        return false;
    const size_t length = strlen(key);
    return (key[0] != '0' || length == 1) && gjc_text_to_uint64(key, length, index) && *index < UINT32_MAX;
}

struct indexed_member {
    uint64_t index;
    void *member;
};

static int compare_indices(const void *a, const void *b)
{
    const uint64_t left = ((const struct indexed_member *)a)->index;
    const uint64_t right = ((const struct indexed_member *)b)->index;
    return (left > right) - (left < right);
}

/* An array or object that is being written. These are kept on the heap, since the stack may be small. */
struct level {
    json_t *container;
    size_t position; /* in the array, or in `indexed` */
    struct indexed_member *indexed;
    size_t indexed_count;
    void *member; /* the next in the object's own order */
};

static bool sort_indexed_members(struct level *level)
{
    size_t capacity = 0;
    uint64_t index;
    for (void *member = level->member; member; member = json_object_iter_next(level->container, member)) {
        if (!is_index(member, &index))
            continue;
        if (!GJC_GROW(level->indexed, capacity, level->indexed_count + 1))
            return false;
        level->indexed[level->indexed_count++] = (struct indexed_member){index, member};
    }
    if (level->indexed_count > 1)
        qsort(level->indexed, level->indexed_count, sizeof *level->indexed, compare_indices);
    return true;
}

static void open_level(gjc_json_writer *writer, struct level *level, const json_t *value)
{
    /* jansson's iterators only read, but are not declared const. */
    const union {
        const json_t *given;
        json_t *container;
    } view = {value};
    *level = (struct level){.container = view.container, .member = json_object_iter(view.container)};
    open_container(writer, json_is_array(value) ? '[' : '{');
    if (!writer->keeps_key_order && !sort_indexed_members(level))
        writer->text.failed = true;
}

static void *next_member(struct level *level)
{
    if (level->position < level->indexed_count)
        return level->indexed[level->position++].member;
    uint64_t index;
    void *member;
    do {
        member = level->member;
        level->member = member ? json_object_iter_next(level->container, member) : NULL;
    } while (member && level->indexed_count > 0 && is_index(member, &index));
    return member;
}

/* Begins the next item and gives its value. After the last, it closes the level and gives NULL. */
static const json_t *next_item(gjc_json_writer *writer, struct level *level)
{
    const bool is_array = json_is_array(level->container);
    if (is_array && level->position < json_array_size(level->container)) {
        begin_item(writer, NULL);
        return json_array_get(level->container, level->position++);
    }
    void *member = next_member(level);
    if (member) {
        begin_item(writer, json_object_iter_key(member));
        return json_object_iter_value(member);
    }
    gjc_os_free(level->indexed);
    close_container(writer, is_array ? ']' : '}');
    return NULL;
}

static void add_number(gjc_json_writer *writer, const json_t *value)
{
    if (writer->keeps_integers && json_is_integer(value)) {
        gjc_buffer_add_integer(&writer->text, json_integer_value(value));
        return;
    }
    const double real = json_number_value(value);
    const double size = real < 0 ? -real : real;
    gjc_buffer_add_number(&writer->text, real);
    /* A double this large may be any of several integers, rounded, so it must not read like one of them. */
    if (writer->keeps_integers && size >= 0x1p53 && size <= 0x1p63)
        gjc_buffer_add_text(&writer->text, ".0");
}

static void add_scalar(gjc_json_writer *writer, const json_t *value)
{
    if (json_is_string(value)) {
        add_string(&writer->text, json_string_value(value), json_string_length(value), TEXT);
    } else if (json_is_number(value)) {
        add_number(writer, value);
    } else {
        gjc_buffer_add_text(&writer->text, json_is_true(value)    ? "true"
                                           : json_is_false(value) ? "false"
                                                                  : "null");
    }
}

void gjc_json_value(gjc_json_writer *writer, const char *key, const json_t *value)
{
    begin_item(writer, key);
    GJC_AUTO_FREE struct level *levels = NULL;
    size_t depth = 0;
    size_t capacity = 0;
    do {
        if (!json_is_object(value) && !json_is_array(value))
            add_scalar(writer, value);
        else if (GJC_GROW(levels, capacity, depth + 1))
            open_level(writer, &levels[depth++], value);
        else
            writer->text.failed = true;
        while (depth > 0 && (value = next_item(writer, &levels[depth - 1])) == NULL)
            depth--;
    } while (depth > 0);
}
