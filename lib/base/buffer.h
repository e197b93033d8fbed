/* Growing bytes and arrays. */
#ifndef GJC_BASE_BUFFER_H
#define GJC_BASE_BUFFER_H

#include "base/scope.h"

#include <stdarg.h>
#include <stdbool.h>

/* All zeros is empty. A failed allocation is remembered, so a run of additions is checked once, at its end.
 * Unless `data` is NULL, a NUL follows the content. */
typedef struct gjc_buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} gjc_buffer;

#define GJC_AUTO_BUFFER __attribute__((cleanup(gjc_buffer_clear))) gjc_buffer

/* Makes room for `extra` more bytes and a NUL. Gives where they go, or NULL. */
char *gjc_buffer_reserve(gjc_buffer *buffer, size_t extra);

/* Shortens the content, or takes in bytes that were written to reserved room. */
void gjc_buffer_set_length(gjc_buffer *buffer, size_t length);

void gjc_buffer_add(gjc_buffer *buffer, const void *data, size_t size);
void gjc_buffer_add_char(gjc_buffer *buffer, char byte);
void gjc_buffer_add_text(gjc_buffer *buffer, const char *text);
__attribute__((format(printf, 2, 3))) void gjc_buffer_format(gjc_buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void gjc_buffer_vformat(gjc_buffer *buffer, const char *format,
                                                              va_list arguments);

/* Adds the bytes and a NUL, as one string of many. Gives the offset at which it starts. */
static inline uint32_t gjc_buffer_add_string(gjc_buffer *buffer, const char *text, size_t length)
{
    const size_t start = buffer->length;
    char *room = gjc_buffer_reserve(buffer, length + 1);
    if (room) {
        memcpy(room, text, length);
        room[length] = '\0';
        gjc_buffer_set_length(buffer, start + length + 1);
    }
    return (uint32_t)start;
}

/* Gives the content away as a string, or NULL if an allocation failed, and leaves the buffer empty. */
char *gjc_buffer_take(gjc_buffer *buffer);

/* The same for a public call's result. */
gjc_status gjc_buffer_give(gjc_buffer *buffer, char **string, gjc_error **error);

void gjc_buffer_clear(gjc_buffer *buffer);

/* Makes room for `needed` items in `array`, a pointer variable whose room is counted in `capacity`. */
#define GJC_GROW(array, capacity, needed) \
    gjc_grow(&(array), &(capacity), needed, sizeof(__typeof__(*(array))))
bool gjc_grow(void *array_variable, size_t *capacity, size_t needed, size_t item_size);

#endif
