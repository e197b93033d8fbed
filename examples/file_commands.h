/* What the source files of gjc-file share. */
#ifndef GJC_EXAMPLES_FILE_COMMANDS_H
#define GJC_EXAMPLES_FILE_COMMANDS_H

#include "cli.h"

#include <gjc/batch.h>

#define RECORD_LIMIT ((size_t)64 << 10)
#define INPUT_BLOCK_SIZE (1 << 20)

int publish(char *const *operands);
int replace(char *const *operands);
int commit(char *const *operands);
int recover(char *const *operands);

/* From the options. */
uint32_t flags(void);
uint32_t given_mode(void);

/* Prints what was done to the path, and gives the exit status. */
int finish(const char *result, const char *path);

/* The library is given only a record's text, so its error cannot say which operand is at fault. */
void check_record(gjc_status status, const char *file, const char *command);
gjc_file_identity *read_identity(const char *file);

/* The program may exit anywhere, and must then discard the batch that it has begun. */
extern gjc_batch *batch;
void end_batch(void);
void check_batch(gjc_status status);
_Noreturn void fail_reading(const char *source);

/* Input that is copied into the batch, one block at a time. */
struct input {
    FILE *file;
    const char *name;
    size_t length;
};
extern char block[INPUT_BLOCK_SIZE];
void read_block(struct input *input);

/* These start with the block that has been read. */
void append_input(struct input *input);
bool is_blank_input(const struct input *input);

bool is_blank_file(const char *path);

/* Call it when the new content is blank. It exits if the file has content that would be lost. */
void refuse_emptying(const char *path);

#endif
