#ifndef GJC_BENCH_AGENTS_H
#define GJC_BENCH_AGENTS_H

/* Each works in the working directory, and prints a table. */
void measure_empty_scan(void);
void measure_beside_pi(void);

#endif
