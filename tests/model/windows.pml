/* The recovery of a stale lock in place, as on Windows. Two processes of libgjc and one of gjc acquire, release
 * and evict for ever, and any of them may die before any system call and start again.
 *
 * It shows that there are never two holders, and that a holder's file keeps the lock's name and its token. That
 * fails with -DNO_NAME_CHECK (an evictor writes into a file that has lost the name), with -DNO_EXCLUSION (it takes
 * neither the guard nor the holder's lock) and with -DSHARES_WRITING (an open file does not keep gjc out).
 *
 * Parking and breaking are as in lock.pml, and are left out.
 */
#define PROCESSES 3
#define GJC 2
#define DEAD PROCESSES
#define NONE 0
#define FILES 5

byte name;
byte token[FILES + 1]; /* the process that it names, or DEAD */
bool marked[FILES + 1];

byte file[PROCESSES];    /* the file that it holds or judges */
bool changed[PROCESSES]; /* that file was written since this process read it */
bool writing[PROCESSES]; /* it has the file open for writing; gjc has it open without sharing that */
bool guarding[PROCESSES];
bool locking[PROCESSES];
bool holding[PROCESSES];

#define me _pid
#define mine file[me]
#define BY(flags, p) (p != me && flags[p] && file[p] == mine)
#define BY_US(flags) (BY(flags, 0) || BY(flags, 1))
#define USED(f) (name == f || file[0] == f || file[1] == f || file[2] == f)
#define UNUSED (!USED(1) -> 1 : (!USED(2) -> 2 : (!USED(3) -> 3 : (!USED(4) -> 4 : 5))))

#ifdef SHARES_WRITING
#define EXCLUDED(condition) false
#else
#define EXCLUDED(condition) (condition)
#endif
#ifdef NO_EXCLUSION
#define TAKEN(flags) false
#else
#define TAKEN(flags) BY_US(flags)
#endif
#ifdef NO_NAME_CHECK
#define IS_NAMED true
#else
#define IS_NAMED (name == mine)
#endif

/* One system call, which has its effect if the condition holds. Otherwise the process gives up. */
#define CALL(condition, effect) if :: atomic { (condition) -> effect } :: atomic { !(condition) -> goto close } :: goto crash fi

inline write_token() {
    token[mine] = me;
    for (i : 0 .. PROCESSES - 1) {
        changed[i] = changed[i] || (i != me && file[i] == mine)
    }
    i = 0
}

active [PROCESSES] proctype process() {
    byte i;
    bool was_marked, was_dead;

idle:
    if
    :: atomic { /* publish a file that is ready */
        name == NONE -> mine = UNUSED; name = mine; token[mine] = me;
        marked[mine] = me != GJC; writing[me] = me != GJC; locking[me] = me != GJC; goto held
    }
    :: atomic { name != NONE -> mine = name; was_marked = marked[mine] }
    fi;
    CALL(true, changed[me] = false; was_dead = token[mine] == DEAD);

    if
    :: me == GJC ->
        CALL(was_dead && name == mine && !EXCLUDED(BY_US(writing)), writing[me] = true);
        CALL(!changed[me], skip);
        CALL(true, name = (name == mine -> NONE : name));
        goto close
    :: else
    fi;

    CALL(!BY_US(locking) && (was_marked || was_dead), skip);
    CALL(IS_NAMED && !EXCLUDED(BY(writing, GJC)), writing[me] = true);
    CALL(!TAKEN(guarding), guarding[me] = true);
    CALL(IS_NAMED && !changed[me], skip);
    CALL(!TAKEN(locking), locking[me] = true);
    CALL(!changed[me], skip);
    CALL(true, marked[mine] = true);
    CALL(true, write_token());
    CALL(IS_NAMED, skip);
    CALL(true, guarding[me] = false);

held:
    atomic { holding[me] = true; assert(holding[0] + holding[1] + holding[2] <= 1) };
    CALL(true, assert(!holding[me] || (name == mine && token[mine] == me)); holding[me] = false; name = NONE);
    goto close;

crash:
    atomic {
        for (i : 1 .. FILES) {
            token[i] = (token[i] == me -> DEAD : token[i])
        }
        holding[me] = false;
        i = 0
    };
close: /* After a death the system may close the files later. */
    atomic {
        mine = NONE;
        changed[me] = false; writing[me] = false; guarding[me] = false; locking[me] = false;
        was_marked = false; was_dead = false;
        for (i : 1 .. FILES) {
            token[i] = (USED(i) -> token[i] : 0);
            marked[i] = marked[i] && USED(i)
        }
        i = 0
    };
    goto idle
}
