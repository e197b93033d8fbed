use crate::*;
use gjc::{Cancel, Inspection, Lock, LockMode, LockState, Progress, Watch};

#[test]
fn the_lock_excludes_and_is_released_on_drop() -> Result<()> {
    let scratch = Scratch::new();
    let (mut lock, mut other) = (Lock::open(scratch.at("a.lock"))?, Lock::open(scratch.at("a.lock"))?);
    let guard = lock.acquire(None)?;
    let error = other.acquire(Some(Duration::from_millis(5))).unwrap_err();
    assert_eq!(error.status, "timeout");
    assert_eq!(error.details().unwrap().member("pid").as_i64(), Some(std::process::id().into()));
    drop(guard);
    let guard = other.acquire(Some(Duration::MAX))?;
    assert!(!guard.recovered());
    std::fs::remove_file(scratch.at("a.lock")).unwrap();
    assert_eq!(status(guard.verify()), Status::LockLost);
    assert_eq!(status(guard.release()), Status::LockLost);
    Ok(())
}

#[test]
fn a_panic_or_a_forgotten_guard_leaves_the_lock_stale() -> Result<()> {
    for mode in [LockMode::File, LockMode::Kernel] {
        let scratch = Scratch::new();
        let open = || Lock::open(scratch.at("a.lock"))?.with_mode(mode);
        let mut lock = open()?;
        let work = std::panic::AssertUnwindSafe(|| {
            let _guard = lock.acquire(None);
            std::panic::resume_unwind(Box::new(()))
        });
        assert!(std::panic::catch_unwind::<_, ()>(work).is_err());
        assert!(lock.acquire(None)?.recovered());
        assert!(!lock.acquire(None)?.recovered());
        std::mem::forget(open()?.acquire(None)?);
        assert_eq!(lock.acquire(None)?.recovered_from().unwrap().state, LockState::Stale);
        lock.acquire(None)?.abandon()?;
        assert!(lock.acquire(None)?.recovered());
    }
    Ok(())
}

#[test]
fn readers_share_and_slots_count() -> Result<()> {
    let scratch = Scratch::new();
    let open = |mode| Lock::open(scratch.at("a.lock"))?.with_mode(mode);
    for (mode, third_fits) in [(LockMode::Shared, true), (LockMode::Slots(2), false)] {
        let (mut first, mut second) = (open(mode)?, open(mode)?);
        let _held = (first.acquire(ONCE)?, second.acquire(ONCE)?);
        assert_eq!(open(mode)?.try_acquire()?.is_some(), third_fits);
        assert!(open(LockMode::Kernel)?.try_acquire()?.is_none());
    }
    assert_eq!(status(open(LockMode::Slots(0))), Status::Invalid);
    Ok(())
}

#[test]
fn several_are_taken_all_or_none() -> Result<()> {
    let scratch = Scratch::new();
    let open = |key| Lock::open_key(&scratch.0, key);
    let (mut both, mut rival) = ([open("a/1")?, open("b/2")?], open("b/2")?);
    let held = rival.acquire(None)?;
    assert_eq!(status(Lock::acquire_all(&mut both, ONCE)), Status::Timeout);
    assert_eq!(Inspection::of(both[0].path())?.info.state, LockState::Free);
    drop(held);
    let _guards = Lock::acquire_all(&mut both, ONCE)?;
    let seen = Inspection::of(rival.path())?;
    assert_eq!((seen.info.state, seen.info.pid), (LockState::Held, Some(std::process::id().into())));
    assert_eq!(status(seen.break_lock(true, ONCE)), Status::Conflict);
    Ok(())
}

#[test]
fn another_thread_cancels_a_wait() -> Result<()> {
    let scratch = Scratch::new();
    let (mut lock, mut other) = (Lock::open(scratch.at("a.lock"))?, Lock::open(scratch.at("a.lock"))?);
    let (_guard, cancel) = (lock.acquire(None)?, Cancel::new()?);
    other.set_cancel(Some(&cancel));
    std::thread::scope(|threads| {
        threads.spawn(|| cancel.trigger());
        assert_eq!(status(other.acquire(LONG)), Status::Cancelled);
    });
    Ok(())
}

#[test]
fn an_event_loop_waits() -> Result<()> {
    let scratch = Scratch::new();
    let (mut lock, mut other) = (Lock::open(scratch.at("a.lock"))?, Lock::open(scratch.at("a.lock"))?);
    let (guard, watch) = (lock.acquire(None)?, Watch::new()?);
    other.watch(&watch, 7)?;
    assert!(matches!(other.start(None)?, Progress::Waiting(_)));
    let mut progress = other.start(LONG)?;
    assert!(matches!(progress, Progress::Waiting(_)));
    drop(guard);
    assert_eq!(watch.next(LONG)?, Some(7));
    while let Progress::Waiting(waiting) = progress {
        progress = waiting.step()?;
    }
    assert!(lock.try_acquire()?.is_none());
    Ok(())
}
