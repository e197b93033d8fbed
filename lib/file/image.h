/* A program's image: what is recorded of it, and checking its path. */
#ifndef GJC_FILE_IMAGE_H
#define GJC_FILE_IMAGE_H

#include "file/facts.h"

#define GJC_IMAGE_VIEW_SIZE 112

typedef struct gjc_image_record {
    char path[GJC_OS_PATH_MAX];
    char view[GJC_IMAGE_VIEW_SIZE]; /* the boot, mounts and root that gave the path its meaning, or empty */
    gjc_file_facts facts;           /* empty if only the path was given */
} gjc_image_record;

typedef struct gjc_image_verdict {
    int32_t state;
    const char *reason;
} gjc_image_verdict;

typedef struct gjc_image_check gjc_image_check;

struct gjc_image {
    gjc_image_record record;
    gjc_cancel *cancel;
    gjc_image_check *pending; /* still running after its probe timed out */
};

GJC_DEFINE_AUTO(gjc_image);

/* Sets the facts and the view from an open file, or passes on the failure to open it. */
gjc_os_result gjc_image_record_file(gjc_image_record *record, gjc_os_result opened);

/* Examines the path, and blocks for as long as its mount does. */
gjc_image_verdict gjc_image_judge(const gjc_image_record *record);

/* Frees a check, or leaves that to its thread if it is still running. Accepts NULL. */
void gjc_image_abandon(gjc_image_check *check);

#endif
