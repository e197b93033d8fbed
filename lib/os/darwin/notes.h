/* What Linux keeps in one descriptor may need more here. The rest is in a note, found by the descriptor's
 * number. Closing the descriptor ends the note, and duplicating it copies the note. */
#ifndef GJC_OS_DARWIN_NOTES_H
#define GJC_OS_DARWIN_NOTES_H

#include "os/fs.h"

enum gjc_note_kind {
    GJC_NOTE_NONE,
    GJC_NOTE_EVENT,    /* on the reading end of a pipe */
    GJC_NOTE_PIN,      /* on a kqueue that waits for a process's exit */
    GJC_NOTE_STAND_IN, /* on the directory of a file that cannot be opened */
};

typedef struct gjc_note {
    enum gjc_note_kind kind;
    union {
        int writer;
        struct {
            int32_t pid; /* 0 if a forked child could not make the kqueue again */
            uint64_t ticks;
        } pin;
        struct {
            gjc_os_stat status; /* as it was when the file was pinned */
            gjc_os_origin origin;
        } file;
    };
} gjc_note;

/* Gives `fd`, or closes it and gives a failure. It passes on a failure in `fd`. */
int gjc_note_attach(int fd, gjc_note note);

/* Gives NULL unless the descriptor has a note of that kind. Safe in a signal handler. */
gjc_note *gjc_note_of(int fd, enum gjc_note_kind kind);

/* These two are for a forked child, which has one thread. */
void gjc_note_visit_all(enum gjc_note_kind kind, void (*visit)(int fd, gjc_note *note));
void gjc_note_forget_all(void);

#endif
