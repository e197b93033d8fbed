#include "base/buffer.h"

#include <stdio.h>

bool gjc_grow(void *array_variable, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    const size_t least = *capacity ? *capacity * 2 : 128 / item_size;
    const size_t room = needed > least ? needed : least;

    void *array;
    memcpy(&array, array_variable, sizeof array);
    array = gjc_os_realloc(array, room * item_size);
    if (!array)
        return false;
    memcpy(array_variable, &array, sizeof array);
    *capacity = room;
    return true;
}

char *gjc_buffer_reserve(gjc_buffer *buffer, size_t extra)
{
    if (buffer->failed || extra >= SIZE_MAX - buffer->length ||
        !GJC_GROW(buffer->data, buffer->capacity, buffer->length + extra + 1) || !buffer->data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length;
}

void gjc_buffer_set_length(gjc_buffer *buffer, size_t length)
{
    if (length >= buffer->capacity)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

void gjc_buffer_add(gjc_buffer *buffer, const void *data, size_t size)
{
    char *room = gjc_buffer_reserve(buffer, size);
    if (!room || size == 0)
        return;
    memcpy(room, data, size);
    gjc_buffer_set_length(buffer, buffer->length + size);
}

void gjc_buffer_add_char(gjc_buffer *buffer, char byte)
{
    gjc_buffer_add(buffer, &byte, 1);
}

void gjc_buffer_add_text(gjc_buffer *buffer, const char *text)
{
    gjc_buffer_add(buffer, text, strlen(text));
}

void gjc_buffer_vformat(gjc_buffer *buffer, const char *format, va_list arguments)
{
    size_t needed = 0;
    for (char *room; (room = gjc_buffer_reserve(buffer, needed)) != NULL;) {
        const size_t available = buffer->capacity - buffer->length;
        va_list copy;
        va_copy(copy, arguments);
        const int length = vsnprintf(room, available, format, copy);
        va_end(copy);
        needed = length < 0 ? SIZE_MAX : (size_t)length;
        if (needed < available) {
            buffer->length += needed;
            return;
        }
        *room = '\0';
    }
}

void gjc_buffer_format(gjc_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

char *gjc_buffer_take(gjc_buffer *buffer)
{
    char *string = gjc_buffer_reserve(buffer, 0) ? GJC_TAKE(buffer->data) : NULL;
    gjc_buffer_clear(buffer);
    return string;
}

void gjc_buffer_clear(gjc_buffer *buffer)
{
    gjc_os_free(buffer->data);
    *buffer = (gjc_buffer){0};
}
