/* What the file tests share. */
#ifndef GJC_TESTS_FILE_HELPERS_H
#define GJC_TESTS_FILE_HELPERS_H

#include "support/test.h"

#include <gjc/file.h>

#define ABC_SHA256 "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

/* What a file system or an old kernel may lack. Each lacks all that the one before it does. */
enum system {
    FULL_SYSTEM,
    NO_RENAME_FLAGS, /* nor O_TMPFILE, nor openat2() */
    NO_LINKS,
    NO_ORIGIN, /* neither birth times nor generations */
    SYSTEMS,
};

/* Clears all fault rules, and denies at the seam what that system lacks. */
void use_system(int system);

gjc_file_identity *identify(const char *path); /* of any type */
gjc_file_identity *stored(const char *path);   /* read back from its JSON */
char *identity_json(const char *path);

struct stat status_of(const char *path); /* of a symlink itself */
void set_mtime(const char *path, struct timespec time);

/* Puts another file at `path`, with the same mtime. */
void swap_in(const char *path, const char *content);

/* Rewrites the file in place, and restores its mtime. */
void edit_in_secret(const char *path, const char *content);

/* Runs `action` in a second process, just before the nth call of this one. */
void race_at(const char *call, long nth, void (*action)(void));

/* list_directory() without the hidden names under which NFS and FUSE keep a removed file while it is open. */
char *visible_names(const char *path);

/* How many such visible regular files beneath the working directory have this content. */
int copies_of(const char *content);

/* Records the seam's names of the calls that write to the disk, with spaces between. */
void trace_changes(void);
const char *changes(void);

#endif
