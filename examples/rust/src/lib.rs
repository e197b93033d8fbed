//! libgjc for Rust. Copy this crate; it finds the library through pkg-config.
mod ffi;

use ffi::*;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

#[derive(Debug)]
pub struct Error {
    /// A name such as "timeout" or "mismatch".
    pub status: String,
    pub message: String,
    /// The system's error number, or 0.
    pub errno: i32,
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// A handle and the function that frees it.
#[derive(Debug)]
struct Owned(Handle, unsafe extern "C" fn(Handle));

// SAFETY: libgjc ties no handle to a thread.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        unsafe { (self.1)(self.0) }
    }
}

unsafe fn text(lent: Text) -> String {
    CStr::from_ptr(lent).to_string_lossy().into_owned()
}

fn c_string(text: impl AsRef<OsStr>) -> Result<CString> {
    CString::new(text.as_ref().as_bytes()).map_err(|nul| Error {
        status: "invalid".into(),
        message: nul.to_string(),
        errno: 0,
    })
}

fn call(function: impl FnOnce(*mut Handle) -> i32) -> Result<()> {
    let mut error = Owned(null_mut(), gjc_error_free);
    match function(&mut error.0) {
        0 => Ok(()),
        status => Err(unsafe {
            Error {
                status: text(gjc_status_name(status)),
                message: text(gjc_error_message(error.0)),
                errno: gjc_error_errno(error.0),
            }
        }),
    }
}

fn make(free: unsafe extern "C" fn(Handle), function: impl FnOnce(*mut Handle, *mut Handle) -> i32) -> Result<Owned> {
    let mut made = Owned(null_mut(), free);
    call(|error| function(&mut made.0, error))?;
    Ok(made)
}

/// A lock file. Two of them for one path exclude each other, in any thread or process.
#[derive(Debug)]
pub struct Lock(Owned);

/// A held lock, which is released on drop, or left stale if a panic drops it.
#[derive(Debug)]
#[must_use]
pub struct Guard<'a> {
    lock: &'a mut Lock,
    began_in_panic: bool,
}

/// A lock is still held here only if its guard was forgotten.
impl Drop for Lock {
    fn drop(&mut self) {
        let Self(lock) = self;
        unsafe { gjc_lock_abandon(lock.0, null_mut()) };
    }
}

impl Lock {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = c_string(path.as_ref())?;
        make(gjc_lock_free, |lock, error| unsafe { gjc_lock_open(path.as_ptr(), lock, error) }).map(Self)
    }

    /// With `None` it waits for ever.
    pub fn acquire(&mut self, timeout: Option<Duration>) -> Result<Guard<'_>> {
        let timeout_ms = timeout.and_then(|time| time.as_millis().try_into().ok()).unwrap_or(-1);
        let Self(lock) = self;
        call(|error| unsafe { gjc_lock_acquire(lock.0, timeout_ms, error) })?;
        Ok(Guard { lock: self, began_in_panic: std::thread::panicking() })
    }
}

impl Guard<'_> {
    fn handle(&self) -> Handle {
        let Lock(lock) = &self.lock;
        lock.0
    }

    /// Whether the last holder died, so that what the lock guards may need repair.
    pub fn recovered(&self) -> bool {
        unsafe { !gjc_lock_recovered(self.handle()).is_null() }
    }

    /// Unlike a drop, this tells of a lock that was lost.
    pub fn release(self) -> Result<()> {
        let guard = std::mem::ManuallyDrop::new(self);
        call(|error| unsafe { gjc_lock_release(guard.handle(), error) })
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let end = if std::thread::panicking() && !self.began_in_panic { gjc_lock_abandon } else { gjc_lock_release };
        unsafe { end(self.handle(), null_mut()) };
    }
}

/// The file that a path names now.
#[derive(Debug)]
pub struct FileIdentity(Owned);

impl FileIdentity {
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = c_string(path.as_ref())?;
        make(gjc_file_identity_free, |made, error| unsafe { gjc_file_identify(path.as_ptr(), 0, made, error) })
            .map(Self)
    }

    /// Fails with the status "mismatch" if the path has come to mean another file.
    pub fn unlink(&self, path: impl AsRef<Path>) -> Result<()> {
        let (Self(identity), path) = (self, c_string(path.as_ref())?);
        call(|error| unsafe { gjc_file_unlink(path.as_ptr(), identity.0, 0, error) })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Observation {
    Present { identity: String },
    Absent,
    Unknown { reason: String },
}

pub fn observe(pid: i64) -> Result<Observation> {
    let seen = make(gjc_observation_free, |made, error| unsafe { gjc_process_observe(pid, made, error) })?;
    Ok(unsafe {
        match gjc_observation_status(seen.0) {
            OBSERVED_PRESENT => Observation::Present { identity: text(gjc_observation_identity(seen.0)) },
            OBSERVED_ABSENT => Observation::Absent,
            _ => Observation::Unknown { reason: text(gjc_observation_reason(seen.0)) },
        }
    })
}

#[derive(Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub path: PathBuf,
}

impl Skill {
    unsafe fn copy(skill: Handle) -> Self {
        Self {
            name: text(gjc_skill_name(skill)),
            description: text(gjc_skill_description(skill)),
            path: OsString::from_vec(CStr::from_ptr(gjc_skill_path(skill)).to_bytes().to_vec()).into(),
        }
    }
}

#[derive(Debug)]
pub struct Catalog(Owned);

// SAFETY: a catalog never changes.
unsafe impl Sync for Catalog {}

impl Catalog {
    /// Scans these roots or, with none, gjc's locations.
    pub fn scan(roots: &[&Path]) -> Result<Self> {
        let options = make(gjc_catalog_options_free, |made, error| unsafe { gjc_catalog_options_new(made, error) })?;
        for root in roots {
            let root = c_string(root)?;
            call(|error| unsafe { gjc_catalog_options_add_root(options.0, root.as_ptr(), SOURCE_USER, 1, error) })?;
        }
        make(gjc_catalog_free, |made, error| unsafe { gjc_catalog_scan(options.0, made, error) }).map(Self)
    }

    /// Sentences on what the scan found wrong, such as why a skill was left out.
    pub fn diagnostics(&self) -> Vec<String> {
        let Self(catalog) = self;
        unsafe {
            let report = gjc_catalog_diagnostics(catalog.0);
            (0..gjc_report_count(report)).map(|index| text(gjc_report_reason(report, index))).collect()
        }
    }

    /// A `limit` of 0 is the default.
    pub fn pages<'a>(&'a self, query: &'a str, limit: i64) -> impl Iterator<Item = Result<Vec<Skill>>> + 'a {
        let Self(catalog) = self;
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let offset = next.take()?;
            Some(c_string(query).and_then(|query| unsafe {
                let page = make(gjc_page_free, |made, error| {
                    gjc_catalog_page(catalog.0, query.as_ptr(), offset, limit, made, error)
                })?;
                next = Some(gjc_page_next_offset(page.0)).filter(|offset| *offset >= 0);
                Ok((0..gjc_page_count(page.0)).map(|index| Skill::copy(gjc_page_skill(page.0, index))).collect())
            }))
        })
    }
}
