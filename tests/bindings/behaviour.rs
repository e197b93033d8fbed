//! Run by tests/bindings/run, which describes the working directory.
use gjc::{observe, Catalog, FileIdentity, Lock, Observation, Result};
use std::{fs, path::Path, time::Duration};

#[test]
#[ignore = "it is one of several contenders"]
fn count() -> Result<()> {
    let mut lock = Lock::open("counter.lock")?;
    for _ in 0..200 {
        let _guard = lock.acquire(None)?;
        let value: u32 = fs::read_to_string("counter").unwrap().trim().parse().unwrap();
        fs::write("counter", (value + 1).to_string()).unwrap();
    }
    Ok(())
}

#[test]
fn the_lock_recovers_excludes_and_is_released_on_drop() -> Result<()> {
    let (mut lock, mut other) = (Lock::open("stale.lock")?, Lock::open("stale.lock")?);
    let guard = lock.acquire(None)?;
    assert!(guard.recovered());
    assert_eq!(other.acquire(Some(Duration::from_millis(5))).unwrap_err().status, "timeout");
    drop(guard);
    let guard = other.acquire(Some(Duration::ZERO))?;
    fs::remove_file("stale.lock").unwrap();
    assert_eq!(guard.release().unwrap_err().status, "lock_lost");
    Ok(())
}

#[test]
fn a_panic_or_a_forgotten_guard_leaves_the_lock_stale() -> Result<()> {
    let mut lock = Lock::open("failed.lock")?;
    let work = std::panic::AssertUnwindSafe(|| {
        let _guard = lock.acquire(None);
        std::panic::resume_unwind(Box::new(()))
    });
    assert!(std::panic::catch_unwind::<_, ()>(work).is_err());
    assert!(lock.acquire(None)?.recovered());
    assert!(!lock.acquire(None)?.recovered());
    std::mem::forget(Lock::open("failed.lock")?.acquire(None)?);
    assert!(lock.acquire(None)?.recovered());
    Ok(())
}

#[test]
fn unlink_spares_a_successor() -> Result<()> {
    let first = FileIdentity::of("first")?;
    fs::rename("second", "first").unwrap();
    assert_eq!(first.unlink("first").unwrap_err().status, "mismatch");
    FileIdentity::of("first")?.unlink("first")?;
    assert_eq!(FileIdentity::of("first").unwrap_err().status, "not_found");
    Ok(())
}

#[test]
fn observation() -> Result<()> {
    assert!(matches!(observe(std::process::id().into())?, Observation::Present { .. }));
    assert_eq!(observe(i32::MAX.into())?, Observation::Absent);
    assert_eq!(observe(0)?, Observation::Unknown { reason: "invalid_pid".into() });
    Ok(())
}

#[test]
fn pages() -> Result<()> {
    let catalog = Catalog::scan(&[Path::new("skills")])?;
    let names: Result<Vec<String>> =
        catalog.pages("", 2).map(|page| Ok(page?.into_iter().map(|skill| skill.name).collect())).collect();
    assert_eq!(names?, ["ab", "cd", "e"]);
    assert_eq!(catalog.pages("É-C", 0).next().unwrap()?[0].description, "é-c");
    assert!(catalog.diagnostics().is_empty());
    assert_eq!(Catalog::scan(&[Path::new("broken")])?.diagnostics().len(), 1);
    Ok(())
}
