/* The library promises that every call works on a stack of 64 KiB. */
#ifndef GJC_TESTS_STACK_H
#define GJC_TESTS_STACK_H

/* Runs `work` on a thread with such a stack, of which the caller is taken to have used 16 KiB, and waits for
 * it. An overflow is SIGSEGV. Sanitizers enlarge frames, so under one the stack is larger. */
void on_small_stack(void (*work)(void *), void *argument);

#endif
