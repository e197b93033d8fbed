/* The kernel mode beside lock files, on one path. Three processes are, for ever and in any order, a writer, a
 * reader, the holder of the only slot, the holder of a lock file, or one who breaks the lock. Any of them may die
 * before any system call. Each CALL is one, except that lock.pml's eviction is shortened here to its guard, its
 * check and its exchange.
 *
 * It shows that nobody is inside beside a writer or a lock file's holder, that the slot has one holder, and that
 * whoever enters after a holder's death is told, unless the lock was broken. tests/model/check expects a failure
 * with each of these: -DNO_NAME_CHECK, -DNO_KIND_CHECK (a lock file is taken for the kernel mode's), -DNO_GUARD (a
 * break does not lock the file), -DLATE_CLEAR (the record is cleared after the unlock) and -DNO_SLOT_LOCK.
 *
 * The queue and the waiters of one process are left out: they only delay attempts.
 */
#define PROCESSES 3
#define NONE 0
#define INODES 5 /* the name and each process refer to one at most, and one more is new */
#define NEW INODES

mtype = { Outside, Writer, Reader, Slot, File };
mtype inside[PROCESSES] = Outside;

#define CLEAR 0     /* a record that says "free" */
#define SIGNED 1    /* a record that names a holder */
#define LOCK_FILE 2
byte content[INODES + 1];

#define SHARED 1
#define EXCLUSIVE 2
byte name;
byte opened[PROCESSES];
byte locked[PROCESSES]; /* how its open file is locked */
bool holds[PROCESSES];  /* the separate lock that a lock file's maker keeps */
bool has_slot[PROCESSES];
bool needs_repair;

#define me _pid
#define mine opened[me]
#define ANY(test, a) (test(0, a) || test(1, a) || test(2, a))
#define HOLDS(p, inode) (opened[p] == inode && holds[p])
#define BLOCKS(p, how) (p != me && opened[p] == mine && locked[p] != NONE && locked[p] + how > 2 * SHARED)
#define OTHER_IS(p, role) (p != me && inside[p] == role)
#define HAS_SLOT(p, unused) has_slot[p]

#define CALL(effect) if :: atomic { effect } :: goto crash fi
#define NEED(condition) if :: atomic { !(condition) -> goto leave } :: condition :: goto crash fi
#define LOCK(how) \
    if :: atomic { ANY(BLOCKS, how) -> goto leave } :: atomic { !ANY(BLOCKS, how) -> locked[me] = how } :: goto crash fi

inline enter(role) {
    inside[me] = role;
    assert(!ANY(OTHER_IS, Writer) && !ANY(OTHER_IS, File));
    assert(role == Reader || !ANY(OTHER_IS, Slot));
    assert(role == Reader || role == Slot || !ANY(OTHER_IS, Reader));
    assert(told || !needs_repair)
}

hidden byte number[INODES + 1], old_content[INODES + 1], used, i;

inline renumber_one(reference) {
    if
    :: reference != NONE && number[reference] == NONE ->
        used++; number[reference] = used; content[used] = old_content[reference]
    :: else
    fi;
    reference = number[reference]
}

/* Numbers the inodes in the order of their references, so that states which differ only in numbers are one. */
inline renumber() {
    d_step {
        for (i : 1 .. INODES) { number[i] = NONE; old_content[i] = content[i]; content[i] = CLEAR };
        used = 0;
        renumber_one(name); renumber_one(opened[0]); renumber_one(opened[1]); renumber_one(opened[2])
    }
}

inline publish(what) { name = NEW; content[name] = what; renumber() }

inline publish_and_hold() { mine = NEW; locked[me] = NONE; holds[me] = true; publish(LOCK_FILE) }

inline close_all() {
    mine = NONE; locked[me] = NONE; holds[me] = false; has_slot[me] = false; inside[me] = Outside;
    role = Outside; told = false;
    renumber()
}

active [PROCESSES] proctype process() {
    mtype role = Outside;
    bool told;

idle:
    if
    :: atomic { name == NONE -> publish(CLEAR) }; goto idle /* the kernel mode makes its file */
    :: atomic { name == NONE -> publish_and_hold() }; goto has_file
    :: atomic { name != NONE -> mine = name }
    fi;
    if
    :: role = Writer
    :: role = Reader
    :: role = Slot
    :: goto evict
    :: content[mine] != LOCK_FILE -> /* a break */
#ifndef NO_GUARD
        LOCK(EXCLUSIVE);
#endif
        NEED(name == mine);
        CALL(name = NONE; needs_repair = false);
        goto leave
    fi;

    LOCK((role == Writer -> EXCLUSIVE : SHARED));
#ifndef NO_NAME_CHECK
    NEED(name == mine);
#endif
#ifndef NO_KIND_CHECK
    NEED(content[mine] != LOCK_FILE);
#endif
    CALL(told = content[mine] == SIGNED);
    if
    :: role == Writer ->
        CALL(content[mine] = SIGNED; enter(Writer));
        CALL(inside[me] = Outside; needs_repair = false);
#ifdef LATE_CLEAR
        CALL(locked[me] = NONE);
#endif
        CALL(content[mine] = CLEAR)
    :: role == Slot ->
#ifndef NO_SLOT_LOCK
        atomic { if :: ANY(HAS_SLOT, 0) -> goto leave :: else -> has_slot[me] = true fi };
#endif
        CALL(enter(Slot))
    :: role == Reader -> CALL(enter(Reader))
    fi;
    goto leave;

evict:
    NEED(content[mine] == LOCK_FILE && !ANY(HOLDS, mine));
    LOCK(EXCLUSIVE);
    NEED(name == mine);
    if
    :: CALL(publish(SIGNED)); goto leave /* for the kernel mode */
    :: CALL(publish_and_hold(); told = true)
    fi;

has_file:
    CALL(enter(File));
    CALL(inside[me] = Outside; needs_repair = false);
    CALL(name = NONE);
    goto leave;

crash:
    atomic { needs_repair = needs_repair || inside[me] == Writer || inside[me] == File; close_all() };
    goto idle;

leave:
    atomic { close_all() };
    goto idle
}
