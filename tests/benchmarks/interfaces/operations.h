/* The operations that are timed through C, the programs, Python and Node. */
#ifndef GJC_BENCH_OPERATIONS_H
#define GJC_BENCH_OPERATIONS_H

#include <stddef.h>

typedef struct operation {
    const char *name; /* of the same operation in main.py and main.mjs */
    const char *description;
    const char *unit; /* what the sizes count; NULL if it has no input to vary */
    size_t sizes[2];
    void (*prepare)(void); /* makes the input in the working directory; may be NULL */
    void (*in_c)(void);
    void (*in_program)(void); /* NULL if no program has it */
    void (*reset)(void);      /* if not NULL, undoes each call, and is not timed */
} operation;

extern const operation operations[];
extern const size_t operation_count;

/* These come before and after all calls of one operation at one size. */
void operations_open(size_t size);
void operations_close(void);

/* Runs a command whose words are separated by spaces, and gives the first word that it printed. It reads the
 * file "input". */
__attribute__((format(printf, 1, 2))) const char *run_program(const char *format, ...);

#endif
