/* The lock file under Darwin's rule that flock and byte locks conflict. A parent and its child share one hold, and
 * either may release the lock or give up its share. Two others acquire, evict and release, twice each. Any of them may
 * die before any system call. Each CALL is one.
 *
 * It shows that there are never two holders, that nobody removes another's file, and that a sharer is never kept from
 * releasing by its own hold. tests/model/check expects a failure with each of these: -DSHARER_FLOCKS (a sharer guards
 * as on Linux), -DNO_SHARER_GUARD, and -DNO_GUARD (evictors do not serialise).
 */
#define NONE 0
#define SHARED 1 /* the inode that the parent and the child hold */

byte name = SHARED;
byte hold[4] = { SHARED, SHARED, NONE, NONE };
byte flocked[4];
byte guard_bytes[4];
bool holding[4];

#define me _pid
#define ANY(locks, inode) (locks[0] == inode || locks[1] == inode || locks[2] == inode || locks[3] == inode)
#define GUARDED(inode) (ANY(flocked, inode) || ANY(guard_bytes, inode))

/* A flock covers every byte. The hold's byte and the guard's bytes are apart. */
#define CAN_FLOCK(inode) (!GUARDED(inode) && !ANY(hold, inode))
#define CAN_LOCK_GUARD_BYTES(inode) (!GUARDED(inode))

#define CALL(effect) if :: atomic { effect } :: goto close fi

inline close_all() {
    atomic { hold[me] = NONE; flocked[me] = NONE; guard_bytes[me] = NONE; holding[me] = false; ok = false }
}

active [2] proctype sharer() {
    bool ok, is_guarded_by_other;
#if defined(SHARER_FLOCKS)
    CALL(is_guarded_by_other = GUARDED(SHARED); ok = CAN_FLOCK(SHARED); flocked[me] = ok);
#elif defined(NO_SHARER_GUARD)
    ok = true;
#else
    CALL(is_guarded_by_other = GUARDED(SHARED); ok = CAN_LOCK_GUARD_BYTES(SHARED); guard_bytes[me] = ok);
#endif
    assert(ok || is_guarded_by_other);
    if
    :: ok -> /* only give up the share, unless it is the last */
        CALL(hold[me] = NONE);
        CALL(ok = !ANY(hold, SHARED))
    :: skip
    fi;
    CALL(ok = ok && name == SHARED);
    CALL(if :: ok -> assert(name == SHARED); name = NONE :: else fi);
close:
    close_all()
}

active [2] proctype other() {
    byte own = 2 * me - 2, view;
    bool ok;
again:
    CALL(hold[me] = own; ok = name == NONE; view = name; name = (ok -> own : name));
    if
    :: !ok ->
        /* A flock is not taken for a hold. */
        CALL(ok = !ANY(hold, view));
#ifndef NO_GUARD
        CALL(ok = ok && CAN_FLOCK(view); flocked[me] = (ok -> view : NONE));
#endif
        CALL(ok = ok && name == view);
        CALL(ok = ok && name != NONE; if :: ok -> assert(name == view && !ANY(hold, name)); name = own :: else fi);
        CALL(flocked[me] = NONE)
    :: else
    fi;
    if
    :: ok ->
        atomic { holding[me] = true; assert(holding[2] + holding[3] == 1) };
        CALL(holding[me] = false; assert(name == own); name = NONE)
    :: else
    fi;
close:
    close_all();
    view = NONE;
    own++;
    if
    :: own % 2 -> goto again
    :: else
    fi
}
