/* What the tests of discovery share. Handles that these give are freed when the test ends. */
#ifndef GJC_TESTS_SCANNING_H
#define GJC_TESTS_SCANNING_H

#include "base/buffer.h"
#include "support/test.h"

#include <gjc/skills.h>

/* Writes DIRECTORY/SKILL.md with this frontmatter, or for NULL with the directory as its description. */
void write_skill(const char *directory, const char *yaml);

void make_link(const char *target, const char *path);

/* `open` as often as `count` says, then `middle`, and then `close` as often. */
char *nested(const char *open, size_t count, const char *middle, const char *close);

gjc_catalog_options *default_options(void);
gjc_catalog_options *root_options(const char *root, int32_t depth);

/* Makes the repository "work" and enters it. Home is beside it. */
void enter_project(void);

gjc_catalog *scan(const gjc_catalog_options *options);
gjc_catalog *scan_layouts(uint32_t layouts);
gjc_catalog *scan_root(const char *root);
gjc_catalog *refreshed(const gjc_catalog *catalog);
gjc_page *page_of(const gjc_catalog *catalog, const char *query, int64_t offset, int64_t limit);

const gjc_skill *skill_named(const gjc_catalog *catalog, const char *name);
const char *description_of(const gjc_catalog *catalog, const char *name);

/* Each gives its items with spaces between. */
char *names_of(const gjc_catalog *catalog);
char *names_on(const gjc_page *page);
char *codes_of(const gjc_catalog *catalog);

const char *message_of(const gjc_catalog *catalog, size_t index);

/* All that a catalog shows, for comparing two. */
char *everything_in(const gjc_catalog *catalog);

#endif
