/* Lines of text over a pair of pipes. */
#ifndef SCENARIOS_CHANNEL_H
#define SCENARIOS_CHANNEL_H

#include "system.h"

#include <stdio.h>

/* To MinGW's compiler, "printf" means Microsoft's. */
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_KIND __MINGW_PRINTF_FORMAT
#else
#define PRINTF_KIND printf
#endif

#define LINE_SIZE 2048
#define PRINTF_LIKE(text, first) __attribute__((format(PRINTF_KIND, text, first)))

struct channel {
    intptr_t from;
    intptr_t to;
    size_t used;
    char buffer[LINE_SIZE];
};

enum arrival {
    ARRIVED,
    ENDED,
    LATE
};

struct channel channel_to_child(const struct child *child);

/* Sends one line. Line breaks within it become spaces. */
bool channel_send(const struct channel *channel, const char *format, ...) PRINTF_LIKE(2, 3);

/* A timeout of -1 waits for ever. */
enum arrival channel_receive(struct channel *channel, char line[LINE_SIZE], int timeout_ms);

/* Ends `text` after its first word, and returns the rest. */
char *split_word(char *text);

#endif
