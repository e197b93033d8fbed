/* Keeps the parties of one side. A request is "VERB PARTY [TEXT]", and each gets one line in reply. */
#include "roles.h"

#include <errno.h>
#include <string.h>

struct member {
    struct child child;
    struct channel channel;
};

static void receive_reply(struct member *member, const struct channel *driver)
{
    char line[LINE_SIZE];
    const enum arrival arrival = channel_receive(&member->channel, line, HANG_MS);
    if (arrival == ARRIVED) {
        channel_send(driver, "%s", line);
        return;
    }
    channel_send(driver, "lost the party %s", arrival == LATE ? "hangs" : "died");
    system_kill(&member->child);
}

static bool start_if_absent(struct member *member, const char *directory)
{
    if (member->child.process != 0)
        return true;
    if (!system_start((const char *[]){own_path, "party", directory, NULL}, false, &member->child))
        return false;
    member->channel = channel_to_child(&member->child);
    return true;
}

static void forward(struct member *member, const char *directory, const char *text, bool awaits_reply,
                    const struct channel *driver)
{
    if (!start_if_absent(member, directory) || !channel_send(&member->channel, "%s", text))
        channel_send(driver, "lost cannot reach the party: %s", strerror(errno));
    else if (awaits_reply)
        receive_reply(member, driver);
    else
        channel_send(driver, "ok");
}

int run_side(struct channel *driver, const char *directory)
{
    static struct member members[PARTIES_MAX];
    char verb[LINE_SIZE];
    if (!system_enter_directory(directory)) {
        channel_send(driver, "failed cannot enter %s: %s", directory, strerror(errno));
        return 1;
    }
    channel_send(driver, "ok");
    while (channel_receive(driver, verb, -1) == ARRIVED && strcmp(verb, "quit") != 0) {
        char *index = split_word(verb);
        const char *text = split_word(index);
        struct member *member = &members[(size_t)number(index) % PARTIES_MAX];
        if (strcmp(verb, "mkdir") == 0) {
            channel_send(driver, "%s", system_make_directory(text) ? "ok" : "failed");
        } else if (strcmp(verb, "kill") == 0) {
            system_kill(&member->child);
            channel_send(driver, "ok");
        } else if (strcmp(verb, "receive") == 0) {
            receive_reply(member, driver);
        } else {
            forward(member, directory, text, strcmp(verb, "ask") == 0, driver);
        }
    }
    for (size_t i = 0; i < PARTIES_MAX; i++)
        system_kill(&members[i].child);
    return 0;
}
