/* Finding the lines of "---" around a file's frontmatter. */
#ifndef GJC_SKILLS_FENCE_H
#define GJC_SKILLS_FENCE_H

#include "base/buffer.h"
#include "os/fs.h"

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

/* The same, but a file with no opening line is all body. False for any other failure. */
bool gjc_fence_split(const char *content, size_t length, bool is_whole, gjc_fence *fence);

/* Reads one byte more than a fence may lie in, or all of a shorter file. */
gjc_os_result gjc_fence_read(gjc_os_handle fd, gjc_buffer *content);

/* After GJC_FENCE_ABSENT or GJC_FENCE_UNCLOSED: how to fix a line that was meant as a fence. It is empty, or
 * starts with "; ". */
const char *gjc_fence_advice(const char *content, size_t length, enum gjc_fence_result found);

#endif
