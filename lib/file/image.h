/* A program's image: what is recorded of it, and one look at its path. */
#ifndef GJC_FILE_IMAGE_H
#define GJC_FILE_IMAGE_H

#include "file/facts.h"

#define GJC_IMAGE_VIEW_SIZE 112

typedef struct gjc_image_record {
    char path[GJC_OS_PATH_MAX];
    char view[GJC_IMAGE_VIEW_SIZE]; /* the boot, mounts and root that gave the path its meaning, or empty */
    gjc_file_facts facts;           /* none is known of a bare path */
} gjc_image_record;

typedef struct gjc_image_verdict {
    int32_t state;
    const char *reason;
} gjc_image_verdict;

typedef struct gjc_image_look gjc_image_look;

struct gjc_image {
    gjc_image_record record;
    gjc_cancel *cancel;
    gjc_image_look *pending; /* a look that outlasted its probe */
};

GJC_DEFINE_AUTO(gjc_image);

/* Looks at the path, and blocks for as long as its mount does. */
gjc_image_verdict gjc_image_judge(const gjc_image_record *record);

/* Leaves a look, or NULL, to end by itself. */
void gjc_image_abandon(gjc_image_look *look);

#endif
