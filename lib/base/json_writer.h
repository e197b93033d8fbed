/* JSON text, byte for byte as JavaScript's JSON.stringify writes it. gjc hashes and compares those bytes, and
 * jansson's differ in numbers, escapes and key order. */
#ifndef GJC_BASE_JSON_WRITER_H
#define GJC_BASE_JSON_WRITER_H

#include "base/buffer.h"

#include <jansson.h>

/* All zeros writes compact text. The result, and whether memory ran out, are in `text`. */
typedef struct gjc_json_writer {
    gjc_buffer text;
    bool indented;        /* by two spaces */
    bool keeps_key_order; /* otherwise gjc_json_value() puts integer keys first, as JavaScript does */
    bool keeps_integers;  /* otherwise it rounds them to doubles */
    bool has_sibling;
    size_t depth;
} gjc_json_writer;

#define GJC_AUTO_JSON_WRITER __attribute__((cleanup(gjc_json_writer_clear))) gjc_json_writer
void gjc_json_writer_clear(gjc_json_writer *writer);

/* `key` is NULL outside an object. */
void gjc_json_begin_object(gjc_json_writer *writer, const char *key);
void gjc_json_end_object(gjc_json_writer *writer);
void gjc_json_begin_array(gjc_json_writer *writer, const char *key);
void gjc_json_end_array(gjc_json_writer *writer);

/* A NULL string is written as null. In text, a byte that is not UTF-8 becomes U+FFFD; a path keeps it. */
void gjc_json_text(gjc_json_writer *writer, const char *key, const char *text);
void gjc_json_path(gjc_json_writer *writer, const char *key, const char *path);

void gjc_json_boolean(gjc_json_writer *writer, const char *key, bool value);
void gjc_json_integer(gjc_json_writer *writer, const char *key, int64_t value);
void gjc_json_number(gjc_json_writer *writer, const char *key, double value);

/* As decimal strings, since a JavaScript number would round them. */
void gjc_json_uint64(gjc_json_writer *writer, const char *key, uint64_t value);
void gjc_json_int64(gjc_json_writer *writer, const char *key, int64_t value);

/* Text that is JSON already. */
void gjc_json_raw(gjc_json_writer *writer, const char *key, const char *json, size_t length);

/* Sets `key` to the form of some text that can be a key of jansson's, which before 2.14 cannot hold a NUL.
 * gjc_json_value() writes the original text. Gives the key, or NULL if memory ran out. */
const char *gjc_json_make_key(gjc_buffer *key, const char *text, size_t length);

/* A parsed or built value; NULL is written as null. */
void gjc_json_value(gjc_json_writer *writer, const char *key, const json_t *value);

#endif
