/* Inside gjc_spawn_options. Private to this area. */
#ifndef GJC_PROCESS_SPAWN_OPTIONS_H
#define GJC_PROCESS_SPAWN_OPTIONS_H

#include "os/spawn.h"
#include "process/identity.h"

typedef struct gjc_variable_rule {
    char *entry; /* NAME=value where it is set, else NAME= */
    enum gjc_variable_action {
        GJC_VARIABLE_SET,
        GJC_VARIABLE_REMOVE,
        GJC_VARIABLE_KEEP
    } action;
} gjc_variable_rule;

struct gjc_spawn_options {
    uint32_t flags;
    char *program;
    char *directory;
    gjc_variable_rule *rules; /* in the order given */
    size_t rule_count;
    size_t rule_capacity;
    gjc_os_spawn_fd *fds; /* a source of -1 is the null device */
    size_t fd_count;
    size_t fd_capacity;
};

/* Gives the child's entries, each name once, or NULL. Free the list; its strings are borrowed. */
const char **gjc_spawn_environment(const gjc_spawn_options *options);

#endif
