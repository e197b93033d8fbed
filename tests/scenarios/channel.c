#include "channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct channel channel_to_child(const struct child *child)
{
    return (struct channel){.from = child->output, .to = child->input};
}

bool channel_send(const struct channel *channel, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = strpbrk(line, "\r\n"); at; at = strpbrk(at, "\r\n"))
        *at = ' ';
    const size_t length = strlen(line);
    line[length] = '\n';
    return system_write(channel->to, line, length + 1);
}

enum arrival channel_receive(struct channel *channel, char line[LINE_SIZE], int timeout_ms)
{
    for (;;) {
        const char *end = memchr(channel->buffer, '\n', channel->used);
        if (end) {
            const size_t length = (size_t)(end - channel->buffer);
            memcpy(line, channel->buffer, length);
            line[length] = '\0';
            channel->used -= length + 1;
            memmove(channel->buffer, end + 1, channel->used);
            return ARRIVED;
        }
        const long count = system_read(channel->from, channel->buffer + channel->used,
                                       LINE_SIZE - channel->used, timeout_ms);
        if (count <= 0)
            return count == 0 ? ENDED : LATE;
        channel->used += (size_t)count;
    }
}

char *split_word(char *text)
{
    char *rest = text + strcspn(text, " ");
    if (*rest)
        *rest++ = '\0';
    return rest;
}
