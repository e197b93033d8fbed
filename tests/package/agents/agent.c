/* drive.py says what an agent does. */
#include <gjc/gjc.h>

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static gjc_error *error;
static int log_fd;

/* Gives whether the status is `usual`, and exits on any other failure. */
static int is(gjc_status usual, gjc_status status)
{
    if (status != GJC_OK && status != usual) {
        fprintf(stderr, "%s\n", gjc_error_message(error));
        exit(EXIT_FAILURE);
    }
    gjc_error_free(error);
    error = NULL;
    return status == usual;
}

static void note(const char *event, long number)
{
    char line[64];
    const int length = snprintf(line, sizeof line, "%s %ld %ld\n", event, (long)getpid(), number);
    if (write(log_fd, line, (size_t)length) != length)
        exit(EXIT_FAILURE);
}

static long add_one(gjc_store *store)
{
    for (int pause_ms = 5;; pause_ms = 0) {
        char text[32];
        gjc_record *record = NULL;
        is(GJC_OK, gjc_store_get(store, "test", "count", &record, &error));
        const long next = strtol(gjc_record_value(record), NULL, 10) + 1;
        const int64_t revision = gjc_record_revision(record);
        gjc_record_free(record);
        poll(NULL, 0, pause_ms);
        const size_t length = (size_t)snprintf(text, sizeof text, "%ld", next);
        if (!is(GJC_ERR_CONFLICT,
                gjc_store_put(store, "test", "count", text, length, revision, 0, -1, NULL, &error)))
            return next;
    }
}

int main(void)
{
    gjc_lock *lock = NULL;
    gjc_store *store = NULL;
    gjc_mailbox *jobs = NULL;
    gjc_mailbox *results = NULL;
    gjc_message *message = NULL;
    log_fd = open("log", O_WRONLY | O_APPEND);
    is(GJC_OK, gjc_lock_open("a.lock", &lock, &error));
    is(GJC_OK, gjc_store_open("store", &store, &error));
    is(GJC_OK, gjc_mailbox_open("mail", "jobs", &jobs, &error));
    is(GJC_OK, gjc_mailbox_open("mail", "results", &results, &error));
    while (!is(GJC_ERR_REFUSED, gjc_mailbox_receive(jobs, -1, &message, &error))) {
        is(GJC_OK, gjc_lock_acquire(lock, -1, &error));
        note("enter", gjc_lock_recovered(lock) != NULL);
        poll(NULL, 0, 2);
        note("leave", 0);
        is(GJC_OK, gjc_lock_release(lock, &error));
        note("count", add_one(store));
        size_t size = 0;
        const char *job = gjc_message_read(message, &size, NULL, NULL);
        is(GJC_OK, gjc_mailbox_send(results, job, size, job, 0, -1, NULL, &error));
        is(GJC_OK, gjc_message_acknowledge(message, &error));
        gjc_message_free(message);
        note("done", 0);
    }
    gjc_mailbox_free(results);
    gjc_mailbox_free(jobs);
    gjc_store_free(store);
    gjc_lock_free(lock);
    return EXIT_SUCCESS;
}
