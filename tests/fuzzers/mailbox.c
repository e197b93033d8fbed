/* The input as a script that writes a log and its state, with sound checksums and any field values, and as
 * the settings. Whatever they say, receiving comes to an end and sending goes on. */
#include "fuzz.h"

#include "base/checksum.h"
#include "mailbox/format.h"

#include <inttypes.h>

#define BOX "box.mailbox"
#define SEGMENTS 4
#define SEGMENT_SIZE 4096
#define STEP_SIZE 8

static char segments[SEGMENTS][SEGMENT_SIZE + GJC_LOG_HEADER_SIZE];
static char state[GJC_STATE_SIZE];

/* Segments start at 1, 5, 9 and 13, so that small numbers often fit together. */
static gjc_log_position position_of(const uint8_t *bytes)
{
    const uint64_t segment = 1 + (uint64_t)bytes[0] % SEGMENTS * 4;
    return (gjc_log_position){.segment = segment,
                              .offset = (uint64_t)bytes[1] * GJC_LOG_ALIGNMENT % SEGMENT_SIZE,
                              .sequence = segment + bytes[2] % 8U,
                              .bytes = bytes[2]};
}

/* A step is an action, a position, and four bytes of its own. */
static void perform(const uint8_t *step)
{
    const gjc_log_position at = position_of(step + 1);
    char *header = segments[step[1] % SEGMENTS] + at.offset;
    const uint8_t *own = step + 4;
    static const char zeros[256];
    gjc_log_record record = {
        .kind = (enum gjc_log_kind)(own[0] % 5), .at = at, .synced = own[2], .size = own[1]};
    record.key.words[1] = own[3];
    record.body_checksum = gjc_checksum(0, zeros, record.size);
    switch (step[0] % 6) {
    case 0:
        gjc_log_encode_header(&record, header);
        break;
    case 1:
        gjc_log_store(header + GJC_LOG_ACKNOWLEDGED_AT,
                      gjc_log_decode_header(header, at.segment, at.offset).acknowledgement);
        break;
    case 2:
        gjc_log_encode_position(position_of(own), header + GJC_LOG_NEXT_AT);
        break;
    case 3:
        gjc_log_encode_position(at, state + (own[0] % 2 ? GJC_STATE_SYNCED_AT : GJC_STATE_HEAD_AT));
        break;
    case 4:
        header[own[0] % GJC_LOG_HEADER_SIZE] = (char)own[1];
        break;
    default:
        state[own[0] % GJC_STATE_SIZE] = (char)own[1];
    }
}

static void write_log(const uint8_t *input, size_t size)
{
    memset(segments, 0, sizeof segments);
    memset(state, 0, sizeof state);
    for (size_t at = 0; at + STEP_SIZE <= size; at += STEP_SIZE)
        perform(input + at);
    for (uint64_t i = 0; i < SEGMENTS; i++) {
        char path[64];
        snprintf(path, sizeof path, BOX "/%020" PRIu64 ".log", 1 + i * 4);
        if (memcmp(segments[i], segments[i] + 1, SEGMENT_SIZE) != 0)
            put_file(path, segments[i], sizeof segments[i]);
    }
    put_file(BOX "/state", state, sizeof state);
}

static void remove_files(void)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_entry entry;
    if (gjc_os_listing_open(GJC_OS_CWD, BOX, 0, &listing) == 0)
        while (gjc_os_listing_next(listing, &entry) > 0)
            REQUIRE(unlinkat(gjc_os_listing_fd(listing), entry.name, 0) == 0);
}

static void list(void)
{
    gjc_value *mailboxes = NULL;
    REQUIRE(gjc_mailbox_list(".", &mailboxes, NULL) == GJC_OK);
    gjc_value_free(mailboxes);
}

static void drain(gjc_mailbox *mailbox)
{
    gjc_error *error = NULL;
    gjc_status status = GJC_OK;
    for (int count = 0; status != GJC_ERR_TIMEOUT; count++) {
        gjc_message *message = NULL;
        status = gjc_mailbox_receive(mailbox, 0, &message, &error);
        REQUIRE(count < 1000 && (status == GJC_OK || status == GJC_ERR_TIMEOUT || status == GJC_ERR_CORRUPT));
        if (succeeded(status, &error))
            REQUIRE(gjc_message_acknowledge(message, NULL) == GJC_OK);
        gjc_message_free(message);
    }
}

static void fuzz(char *input, size_t size)
{
    remove_files();
    put_file(BOX "/settings.json", input, size);
    list();
    remove_files();
    write_log((const uint8_t *)input, size);
    gjc_mailbox *mailbox = NULL;
    REQUIRE(gjc_mailbox_open(".", "box", &mailbox, NULL) == GJC_OK);
    if (size % 2)
        drain(mailbox);
    int64_t first;
    int64_t second;
    REQUIRE(gjc_mailbox_send(mailbox, input, size, NULL, 0, 0, &first, NULL) == GJC_OK);
    list();
    drain(mailbox);
    REQUIRE(gjc_mailbox_send(mailbox, input, size, NULL, 0, 0, &second, NULL) == GJC_OK && second > first);
    gjc_mailbox_free(mailbox);
}
