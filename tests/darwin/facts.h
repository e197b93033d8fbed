/* The facts about macOS that the back end assumes, tried with plain system calls. */
#ifndef GJC_TESTS_DARWIN_FACTS_H
#define GJC_TESTS_DARWIN_FACTS_H

#include "checks.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/event.h>
#include <unistd.h>

extern const struct check file_facts[], process_facts[];

/* Gives a new kqueue that has the event. */
int watch(uintptr_t ident, int16_t filter, uint32_t notes);

/* Whether poll(2) finds the descriptor readable within that time. */
bool is_readable(int fd, int timeout_ms);

#endif
