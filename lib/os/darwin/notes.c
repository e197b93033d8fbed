/* Only a descriptor's owner uses its note, so notes need no lock. */
#include "os/darwin/notes.h"

#include "os/posix/descriptors.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 4096
#define NOTES_PER_PAGE 256
#define PAGE_BYTES (NOTES_PER_PAGE * sizeof(gjc_note))

static _Atomic(gjc_note *) pages[PAGES];

static gjc_note *place_of(int fd)
{
    gjc_note *page = fd >= 0 && fd / NOTES_PER_PAGE < PAGES ? pages[fd / NOTES_PER_PAGE] : NULL;
    return page ? page + fd % NOTES_PER_PAGE : NULL;
}

static gjc_note *make_place(int fd)
{
    if (!place_of(fd) && fd / NOTES_PER_PAGE < PAGES) {
        gjc_note *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (page != MAP_FAILED &&
            !atomic_compare_exchange_strong(&pages[fd / NOTES_PER_PAGE], &(gjc_note *){NULL}, page))
            munmap(page, PAGE_BYTES);
    }
    return place_of(fd);
}

int gjc_note_attach(int fd, gjc_note note)
{
    gjc_note *place = fd < 0 ? NULL : make_place(fd);
    if (place) {
        *place = note;
        return fd;
    }
    if (note.kind == GJC_NOTE_EVENT)
        gjc_posix_close(note.writer);
    if (fd < 0)
        return fd;
    gjc_posix_close(fd);
    return -ENOMEM;
}

gjc_note *gjc_note_of(int fd, enum gjc_note_kind kind)
{
    gjc_note *note = place_of(fd);
    return note && note->kind == kind ? note : NULL;
}

void gjc_note_visit_all(enum gjc_note_kind kind, void (*visit)(int fd, gjc_note *note))
{
    for (int page = 0; page < PAGES; page++)
        for (int i = 0; pages[page] && i < NOTES_PER_PAGE; i++)
            if (pages[page][i].kind == kind)
                visit(page * NOTES_PER_PAGE + i, &pages[page][i]);
}

void gjc_note_forget_all(void)
{
    for (int page = 0; page < PAGES; page++)
        if (pages[page])
            pages[page] = NULL;
}

void gjc_posix_close(int fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    gjc_note *note = place_of(fd);
    if (note) {
        const gjc_note ended = *note;
        note->kind = GJC_NOTE_NONE;
        if (ended.kind == GJC_NOTE_EVENT)
            close(ended.writer);
    }
    close(fd);
}

int gjc_posix_finish_copy(int original, int copy)
{
    const gjc_note *note = place_of(original);
    if (!note || note->kind == GJC_NOTE_NONE)
        return copy;
    gjc_note copied = *note;
    if (note->kind == GJC_NOTE_EVENT &&
        (copied.writer = fcntl(note->writer, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0) {
        const int failure = errno;
        gjc_posix_close(copy);
        return -failure;
    }
    return gjc_note_attach(copy, copied);
}
