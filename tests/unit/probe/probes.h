/* What the probe tests share. The cache is "cache" and the executable "bin/tool". */
#ifndef GJC_TESTS_PROBES_H
#define GJC_TESTS_PROBES_H

#include "support/test.h"

#include <gjc/probe.h>

#define TOOL "bin/tool"

void write_tool(const char *path, const char *content);

/* Overwrites the start of a file in place, and sets its mtime back. */
void edit_secretly(const char *path, const char *content);

gjc_probe *open_probe(const char *version);

/* Looks `path` up and stores a success, as version "1". */
void remember(const char *path, const char *fact);

/* The fact, or else the reason for the miss. */
const char *ask(gjc_probe *probe, const char *path);
const char *recall(const char *path); /* as version "1" */

size_t count_entries(void);
char *only_entry(void); /* its path */

/* Writes an entry with the right checksum. */
void write_entry(const char *path, const char *json);

/* Changes a part of the only entry, and corrects its checksum. */
void forge(const char *from, const char *to);

#endif
