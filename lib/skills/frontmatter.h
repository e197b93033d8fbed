/* The frontmatter of a Markdown file, for the layers above discovery. */
#ifndef GJC_SKILLS_FRONTMATTER_H
#define GJC_SKILLS_FRONTMATTER_H

#include "base/json_reader.h"

enum gjc_frontmatter_doubt {
    /* It is not valid YAML as it stands, so it was repaired or a key was read as raw text. */
    GJC_FRONTMATTER_RECOVERED = 1 << 0,
    /* It holds something that gjc's parser may read otherwise: a tab, an HTML comment, an anchor or tag, a
     * repeated key, text before the fence, bytes that are not UTF-8, or more than our limits allow. */
    GJC_FRONTMATTER_MAY_DIFFER = 1 << 1,
};

/* Parses a whole file's content into an object whose keys are camel-cased at every depth ("use-when" becomes
 * "useWhen"; underscores stay). Numbers are reals. A file with no frontmatter, or none that can be read,
 * gives an empty object. If *doubts is 0, gjc gets the same fields. It fails only when memory runs out. */
gjc_status gjc_frontmatter_parse(const char *content, size_t length, json_t **fields, unsigned *doubts,
                                 gjc_error **error);

#endif
