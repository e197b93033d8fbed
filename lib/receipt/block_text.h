/* Finding, writing and cutting out a marked block in a file's text. */
#ifndef GJC_RECEIPT_BLOCK_TEXT_H
#define GJC_RECEIPT_BLOCK_TEXT_H

#include "base/sha256.h"

#define GJC_BLOCK_COMMENT_MAX 32

/* The two marker lines, without line ends. */
typedef struct gjc_block_markers {
    char *begin;
    char *end;
} gjc_block_markers;

#define GJC_AUTO_MARKERS __attribute__((cleanup(gjc_block_markers_clear))) gjc_block_markers
void gjc_block_markers_clear(gjc_block_markers *markers);

/* Whether the text is a comment's opening, such as "#", with or without a space and its closing. */
bool gjc_block_is_comment(const char *comment);

/* Returns GJC_ERR_INVALID for a name that cannot stand in such a comment. */
gjc_status gjc_block_markers_make(const char *name, const char *comment, gjc_block_markers *markers,
                                  gjc_error **error);

/* Checks a caller's text, and copies it with no byte order mark and with LF at the end of each line. */
gjc_status gjc_block_make_body(const gjc_block_markers *markers, const char *text, size_t length,
                               gjc_buffer *body, gjc_error **error);

/* Where a block is, with its markers and the last one's line end. */
typedef struct gjc_block_span {
    bool is_found; /* otherwise the span is empty, at the end of the file */
    size_t start;
    size_t end;
    char sha256[GJC_SHA256_HEX_SIZE]; /* of the lines between the markers, each ending in LF */
} gjc_block_span;

/* Returns GJC_ERR_CORRUPT if the markers are not one pair in order, and GJC_ERR_UNSUPPORTED if the file is
 * not made of lines that an ASCII marker can join. */
gjc_status gjc_block_find(const gjc_block_markers *markers, const gjc_buffer *file, const char *path,
                          gjc_block_span *span, gjc_error **error);

/* Hashes the file's last line if a block at the end must first give that a line end, and else gives "". */
void gjc_block_hash_open_line(const gjc_buffer *file, char sha256[GJC_SHA256_HEX_SIZE]);

/* Each adds the whole new file to `result`. The first uses the line ends that the file has. The second
 * takes back the line end that was added, if that line is the last one again. */
void gjc_block_write(const gjc_block_markers *markers, const gjc_buffer *file, const gjc_block_span *span,
                     const gjc_buffer *body, gjc_buffer *result);
void gjc_block_cut(const gjc_buffer *file, const gjc_block_span *span, const char *ended_line_sha256,
                   gjc_buffer *result);

#endif
