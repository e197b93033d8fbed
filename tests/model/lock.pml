/* The lock protocol on a local file system: three processes acquire, release, park, sweep, evict and break for
 * ever, and any of them may die before any system call and start again. Each CALL is one system call.
 *
 * It shows that there are never two holders, that no holder's file loses the lock's name, and that a handle
 * never publishes another's spare or staged file. With -DNO_GUARD (evictors do not serialise) or -DRELOCK (a
 * parked file is unlocked) there are two holders; tests/model/check expects that.
 *
 * The queue is left out: it only delays attempts, and here any process may attempt at any time. So is anyone who
 * removes a lock without the guard, as gjc does; the unit tests have those races, and the checks that they call for.
 */
#define PROCESSES 3
#define NONE 0
#define FOREIGN 1 /* an unmarked file that no waiter can judge, which only a break removes */

/* Every reference to an inode. */
#define REFERENCES 12
byte reference[REFERENCES] = { FOREIGN, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 };
#define name reference[0]
#define spare reference[1]
#define random(p) reference[2 + (p)] /* at a process's random name */
#define own(p) reference[5 + (p)]    /* the file that it made and keeps open */
#define view(p) reference[8 + (p)]   /* the file that it is judging and keeps open */
#define eviction reference[11]
#define staged reference[(at_eviction -> 11 : 2 + me)] /* at the name that this evictor took */
#define NEW (REFERENCES + 2)

bool guarding[PROCESSES];
bool unlocked[PROCESSES]; /* only with RELOCK */
bool holding[PROCESSES];

#define me _pid
#define LOCKS(p, inode) (own(p) == inode && !unlocked[p])
#define KERNEL_LOCKED(inode) (LOCKS(0, inode) || LOCKS(1, inode) || LOCKS(2, inode))
#define GUARDS(p, inode) (guarding[p] && view(p) == inode)
#define GUARDED(inode) (GUARDS(0, inode) || GUARDS(1, inode) || GUARDS(2, inode))

#define CALL(effect) if :: atomic { effect; renumber() } :: goto crash fi

#if defined(NO_GUARD) || defined(RELOCK)
#define ALSO_ASSERT(condition) skip
#else
#define ALSO_ASSERT(condition) assert(condition)
#endif

/* Only equality of inodes matters, so states that differ in their numbers alone are made one. */
inline renumber() {
    c_code {
        unsigned char numbers[16] = {0, 1}, next = 2;
        int i;
        for (i = 0; i < (int)sizeof now.reference; i++) {
            if (now.reference[i] && !numbers[now.reference[i]])
                numbers[now.reference[i]] = next++;
            now.reference[i] = numbers[now.reference[i]];
        }
    }
}

inline make_file() {
    own(me) = NEW;
    unlocked[me] = false
}

inline exchange() {
    ok = name != NONE && staged != NONE;
    if
    :: ok -> scratch = name; name = staged; staged = scratch; scratch = 0
    :: else
    fi
}

inline close_view() {
    view(me) = NONE;
    guarding[me] = false
}

inline discard() {
    if
    :: parked ->
        CALL(ok = spare == own(me));
        CALL(spare = (ok -> NONE : spare); parked = false; ok = false)
    :: at_eviction ->
        CALL(ok = eviction == own(me));
        CALL(eviction = (ok -> NONE : eviction); at_eviction = false; ok = false)
    :: else
    fi;
    CALL(own(me) = NONE; random(me) = NONE)
}

/* A call whose failure ends the enclosing loop, so that the calls which would then do nothing add no states. */
#define LOOK(effect) \
    if \
    :: atomic { effect; view(me) = (ok -> view(me) : NONE); renumber(); if :: !ok -> break :: else fi } \
    :: goto crash \
    fi

/* Goes on only if the file at `place` is open in `view`, unlocked, and still there. */
inline judge(place) {
    LOOK(view(me) = place; ok = view(me) != NONE);
    LOOK(ok = !KERNEL_LOCKED(view(me)));
    LOOK(ok = place == view(me))
}

inline sweep(place) {
    do
    :: judge(place); LOOK(place = NONE; ok = false)
    od
}

active [PROCESSES] proctype process() {
    byte scratch;
    bool ok, parked, breaking, at_eviction;

idle:
    if
    :: parked -> /* acquire with the spare */
        CALL(ok = spare == own(me); unlocked[me] = false);
        if
        :: ok ->
            CALL(ok = name == NONE && spare != NONE;
                 if :: ok -> name = spare; spare = NONE; parked = false; ALSO_ASSERT(name == own(me)) :: else fi)
        :: else -> parked = false
        fi
    :: !parked -> /* acquire with a new file */
        CALL(make_file(); ok = name == NONE; name = (ok -> own(me) : name))
    :: discard(); goto idle /* free the handle */
    :: breaking = true; ok = false
    fi;
    if
    :: ok -> goto held
    :: else
    fi;

    do
    :: judge(name); break
    od;
    if
    :: ok && (view(me) != FOREIGN || breaking) ->
#ifndef NO_GUARD
        CALL(ok = !GUARDED(view(me)); guarding[me] = ok);
#endif
        CALL(ok = ok && name == view(me))
    :: else -> ok = false
    fi;
    if
    :: ok ->
        discard();
        CALL(make_file(); at_eviction = eviction == NONE; staged = own(me));
        CALL(ALSO_ASSERT(staged == own(me)); exchange());
        if
        :: ok && staged == view(me) ->
            CALL(staged = NONE; at_eviction = false; close_view());
            goto held
        :: ok && staged != view(me) -> /* something else came out */
            ALSO_ASSERT(false);
            CALL(exchange())
        :: !ok
        fi
    :: else
    fi;
    atomic { close_view(); ok = false; breaking = false; renumber() };
    discard();
    goto idle;

held:
    atomic { holding[me] = !breaking; assert(holding[0] + holding[1] + holding[2] <= 1) };
    CALL(holding[me] = false; ok = name == own(me); ALSO_ASSERT(ok));
    if
    :: ok ->
        if
        :: sweep(spare)
        :: sweep(eviction)
        :: sweep(random((me + 1) % PROCESSES))
        :: sweep(random((me + 2) % PROCESSES))
        :: skip
        fi;
        if
        :: !breaking -> CALL(parked = spare == NONE; if :: parked -> spare = name; name = NONE :: else fi)
        :: skip
        fi;
        if
        :: !parked -> CALL(ALSO_ASSERT(name == own(me)); name = NONE); CALL(own(me) = NONE)
        :: else ->
#ifdef RELOCK
            unlocked[me] = true
#else
            skip
#endif
        fi
    :: else -> own(me) = NONE
    fi;
    atomic { ok = false; breaking = false };
    goto idle;

crash: /* The kernel closes the descriptors. A random name is used once, so its file is only a leftover now. */
    atomic {
        close_view();
        own(me) = NONE;
        random(me) = NONE;
        at_eviction = false;
        holding[me] = false;
        ok = false;
        parked = false;
        breaking = false;
        renumber()
    };
    goto idle
}
