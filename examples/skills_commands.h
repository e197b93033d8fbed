/* What the source files of gjc-skills share. */
#ifndef GJC_EXAMPLES_SKILLS_COMMANDS_H
#define GJC_EXAMPLES_SKILLS_COMMANDS_H

#include "cli.h"

#include <gjc/skills.h>

#define SCAN_OPTIONS                                                                                   \
    "source root depth layout cwd home agent-dir profile no-settings no-disk distrust custom include " \
    "ignore disable bundled threads nested"
#define LAYOUTS "gjc|agents|claude|codex|gemini|opencode|cursor|copilot|pi|all"

extern const struct cli_option option_list[];

int32_t one_choice(const char *option, const char *words);

/* A bit for each word that a repeated option names, from the lowest. */
uint32_t all_choices(const char *option, const char *words);

gjc_catalog *scan(void);

int watch_skills(char *const *operands);

/* Quotes a word for the shell. A control character goes as an escape, which the terminal does not obey. */
void print_word(const char *word);

#endif
