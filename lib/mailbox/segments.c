#include "mailbox/segments.h"

#include "base/path.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

#define DIGITS 20
#define SUFFIX ".log"
#define NAME_SIZE (DIGITS + sizeof SUFFIX)

/* A system may cache one large write as one large page, which each later sync then has to go through. */
#define PIECE_SIZE 4096

static void format_name(uint64_t number, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%020" PRIu64 SUFFIX, number);
}

/* Gives 0 for any other name. */
static uint64_t number_of(const char *name)
{
    uint64_t number;
    const bool is_segment = strlen(name) == NAME_SIZE - 1 && strcmp(name + DIGITS, SUFFIX) == 0 &&
                            gjc_text_to_uint64(name, DIGITS, &number) && number <= GJC_LOG_SEQUENCE_MAX;
    return is_segment ? number : 0;
}

gjc_status gjc_segment_open(const gjc_mailbox *mailbox, uint64_t number, gjc_open_segment *open,
                            gjc_error **error)
{
    if (open->file && open->number == number)
        return GJC_OK;
    gjc_mail_file_free(GJC_TAKE(open->file));
    open->number = number;
    char name[NAME_SIZE];
    format_name(number, name);
    return gjc_mail_file_open(mailbox->path, name, mailbox->is_read_only ? GJC_OS_READ : GJC_OS_WRITE,
                              mailbox->settings.is_local, &open->file, error);
}

gjc_status gjc_segment_create(const gjc_mailbox *mailbox, gjc_log_position start, gjc_error **error)
{
    char name[NAME_SIZE];
    format_name(start.segment, name);
    GJC_AUTO_FREE char *path = gjc_path_join(mailbox->path, name);
    GJC_AUTO_FREE char *piece = gjc_os_alloc(PIECE_SIZE);
    if (!path || !piece)
        return gjc_fail_memory(error);
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_begin(&stage, GJC_OS_CWD, path, path, 0600, GJC_FILE_LOCKED | GJC_FILE_NO_REPLACE,
                                 error));
    gjc_log_encode_header(&(gjc_log_record){.kind = GJC_LOG_END, .at = start}, piece);
    for (uint64_t size = 0; size < gjc_log_capacity(start.segment); size += PIECE_SIZE) {
        GJC_TRY(gjc_file_stage_add(&stage, piece, PIECE_SIZE, error));
        memset(piece, 0, GJC_LOG_HEADER_SIZE);
    }
    return gjc_mail_file_commit_new(&stage, error);
}

gjc_status gjc_segment_replace_missing(const gjc_mailbox *mailbox, uint64_t number, gjc_error **error)
{
    char name[NAME_SIZE];
    format_name(number, name);
    return gjc_mail_file_create(mailbox->path, name, "", 0, 0, error);
}

gjc_status gjc_segments_find(const gjc_mailbox *mailbox, uint64_t above, uint64_t *first, uint64_t *last,
                             gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_mail_list_directory(mailbox->path, &names, error));
    *first = *last = 0;
    for (size_t i = 0; i < names.count; i++) {
        const uint64_t number = number_of(names.entries[i].name);
        if (number > above) {
            *first = *first ? *first : number;
            *last = number;
        }
    }
    return GJC_OK;
}

gjc_status gjc_segments_remove(const gjc_mailbox *mailbox, uint64_t above, uint64_t below, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_mail_list_directory(mailbox->path, &names, error));
    for (size_t i = 0; i < names.count; i++) {
        const uint64_t number = number_of(names.entries[i].name);
        if (number <= above || number >= below)
            continue;
        GJC_AUTO_FREE char *path = gjc_path_join(mailbox->path, names.entries[i].name);
        if (!path)
            return gjc_fail_memory(error);
        const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, path);
        if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
            return gjc_fail_os(error, result, path, "cannot remove %s", path);
    }
    return GJC_OK;
}
