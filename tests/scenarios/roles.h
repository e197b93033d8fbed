/* The three roles of the program, and what they share. */
#ifndef SCENARIOS_ROLES_H
#define SCENARIOS_ROLES_H

#include "scenario.h"

#define PARTIES_MAX 3
#define HANG_MS 90000 /* a party that is silent for this long is taken to hang */

extern const struct area *const areas[];
extern const char *const outcome_names[];

int run_driver(char **arguments);
int run_side(struct channel *driver, const char *directory);
int run_party(struct channel *side, const char *directory);

/* Ends the party if there is none. */
const struct operation *find_operation(const char *name);

/* In a pattern, * stands for any text. */
bool matches(const char *pattern, const char *name);

/* Adds a table's lines to the expectations, or says what is wrong with it. */
bool read_expected(const char *path);

bool is_expected(const char *name, enum outcome outcome);

/* NULL if the result is as expected, and otherwise what was expected. */
const char *find_difference(const char *name, enum outcome outcome, const char *message);

#endif
