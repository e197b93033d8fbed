/* Writing a session index as gjc does, in the agent directory "agent". */
#ifndef GJC_TESTS_SESSIONS_INDEX_H
#define GJC_TESTS_SESSIONS_INDEX_H

#include "support/test.h"

#include <gjc/sessions.h>

#define LOG "agent/sdk/sessions/index.jsonl"
#define SNAPSHOT "agent/sdk/sessions/index.snapshot.json"

#define NO_PID 2000000000 /* beyond any pid_max */

/* What is left out is a registration of "s1" in /w/a, by a process that is gone. */
struct event {
    const char *type;
    const char *id;
    const char *worktree;
    const char *root;
    int generation; /* 0 stands for 1, and -1 for 0 */
    long pid;
    const char *host;
    int64_t time_ms;
    const char *more; /* members, each after a comma */
};

char *seal(const char *object); /* adds the checksum */
char *event_text(long sequence, struct event event);

/* Appends the next event to the log. */
#define APPEND(...) append_event((struct event){__VA_ARGS__})
void append_event(struct event event);
void append_text(const char *path, const char *content);
void reset_index(void);

/* The events from `first` to `last`, each registering the session "s<number>". */
char *log_of(long first, long last);
char *snapshot_of(long first, long last);

gjc_sessions_options *options_with(uint32_t flags);
gjc_status read_with(uint32_t flags, int64_t timeout_ms, gjc_sessions **sessions);
gjc_sessions *read_index(void); /* with every gjc in sight; it lasts until the next call */
char *listed(const char *path); /* one value of the index's JSON */
char *occupant_of(const char *worktree);

char *incarnation_of(pid_t pid);
int64_t wall_ms(void);

#endif
