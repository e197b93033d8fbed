/* As much of TOML as Codex's settings need. */
#ifndef GJC_SKILLS_TOML_H
#define GJC_SKILLS_TOML_H

#include "base/json_reader.h"

/* Gives the document as an object. Tables, arrays, booleans and strings of one line keep their values, and
 * any other value becomes null. The text has a NUL after it. Returns GJC_ERR_CORRUPT with the line, also past
 * 16 levels or 100,000 values. */
gjc_status gjc_toml_parse(const char *text, size_t length, const char *path, json_t **object,
                          gjc_error **error);

#endif
