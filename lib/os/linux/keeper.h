/* The code that runs between a launch and its program, and in a group's keeper. */
#ifndef GJC_OS_LINUX_KEEPER_H
#define GJC_OS_LINUX_KEEPER_H

#include <stdbool.h>
#include <stdint.h>

#define GJC_KEEPER_KILL_SIGNAL 40 /* a real-time signal. Other versions send it too, so it never changes */
#define GJC_KEEPER_PLACES 2
#define GJC_KEEPER_PATH_SIZE 48

/* Three pipes follow the child's own descriptors. */
enum {
    GJC_KEEPER_RELEASE, /* a byte releases the child; the pipe's end makes it exit */
    GJC_KEEPER_START,   /* gives a gjc_keeper_start, and after the release an errno or its end */
    GJC_KEEPER_EXITS,   /* gives the child's wait status, and another int32_t once the group is empty */
    GJC_KEEPER_PIPES
};

typedef struct gjc_keeper_start {
    int32_t child; /* or a negative errno */
    int32_t place; /* the first of the paths that was created, or -1 */
} gjc_keeper_start;

/* The keeper's program reads these from the release pipe, before anything else. */
typedef struct gjc_keeper_settings {
    int32_t spawner;
    int32_t program_count;
    bool has_keeper;
    bool ends_with_spawner;
    bool new_session;
    bool uses_all_paths;                                 /* otherwise only the first that can be created */
    char paths[GJC_KEEPER_PLACES][GJC_KEEPER_PATH_SIZE]; /* for a file that exists until the group is empty */
} gjc_keeper_settings;

typedef struct gjc_keeper_command {
    const char *const *programs;
    const char *const *arguments;
    const char *const *environment;
} gjc_keeper_command;

/* As gjc_execute_first(). */
int gjc_keeper_execute(const gjc_keeper_command *command);

/* Needs all signals blocked and no descriptors but the child's and the pipes. */
_Noreturn void gjc_keeper_run(int first_pipe, const gjc_keeper_settings *settings,
                              const gjc_keeper_command *command);

/* A fork that runs none of the host's handlers. Gives a pid, 0 or a negative errno. */
int gjc_keeper_fork(void);

#endif
