/* Finding the lines of "---" around a file's frontmatter. */
#ifndef GJC_SKILLS_FENCE_H
#define GJC_SKILLS_FENCE_H

#include <stdbool.h>
#include <stddef.h>

#define GJC_FENCE_MAX 65536 /* the closing line ends within this many bytes of the file */

enum gjc_fence_result {
    GJC_FENCE_FOUND,
    GJC_FENCE_NEEDS_MORE, /* of the file */
    GJC_FENCE_ABSENT,
    GJC_FENCE_UNCLOSED,
    GJC_FENCE_TOO_LARGE,
    GJC_FENCE_UTF16,
};

/* Offsets into the file. */
typedef struct gjc_fence {
    size_t opening;
    size_t yaml;
    size_t yaml_length; /* with its last line break */
    size_t body;
} gjc_fence;

/* Looks at a file's first `length` bytes, which are all of it if `is_whole`. */
enum gjc_fence_result gjc_fence_find(const char *content, size_t length, bool is_whole, gjc_fence *fence);

/* After GJC_FENCE_ABSENT or GJC_FENCE_UNCLOSED: how to fix a line that was meant as a fence. It is empty, or
 * starts with "; ". */
const char *gjc_fence_advice(const char *content, size_t length, enum gjc_fence_result found);

#endif
