/* A language's package beside its peers and beside the same calls in C. */
#ifndef GJC_BENCH_BINDING_H
#define GJC_BENCH_BINDING_H

/* Runs a shell command in a scratch directory, and prints its table. Gives the exit status for main().
 *
 * The command leads, with one request on each line: "time<TAB>OPERATION<TAB>COUNT", which is answered with
 * the nanoseconds of one call in C, or "row<TAB>WHAT<TAB>OURS<TAB>PEER<TAB>ITS TIME<TAB>MOST". */
int bench_binding(const char *title, const char *command);

#endif
