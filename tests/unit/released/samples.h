/* What release 1.0.0 stored. tests/released/make-samples wrote the samples and describes their text form, and
 * the build embeds them. These tests use only the public interface, so that they outlast any change to lib/.
 */
#ifndef GJC_TESTS_SAMPLES_H
#define GJC_TESTS_SAMPLES_H

#include "support/test.h"

/* The last has no name. */
extern const struct sample {
    const char *name;
    const unsigned char *text;
} samples[];

/* Writes a sample, such as "1.0.0/store", into the working directory. That directory's path takes the place
 * of the one that the sample was made in; all other bytes, and the modes, are as the release wrote them. */
void unpack(const char *name);

/* The same with no byte changed, for a file whose checksum covers a path. */
void unpack_verbatim(const char *name);

/* The path with the working directory, resolved, before it. */
char *in_sample(const char *path);

/* No copy has its original's device, inode number or times. This gives a stored identity with those values
 * taken from the file at `path`, and without the ones that this file system does not tell. */
char *with_inode_of(const char *stored, const char *path);

/* Frees a report, and gives it as "outcome path, outcome path" without the working directory. */
char *outcomes_of(gjc_report *report);

#endif
