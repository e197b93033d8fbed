use crate::error::unless;
use crate::ffi::{c, ms, Owned};
use crate::{sys, system, Cancel, Descriptor, Result, Status, Watch};
use std::path::{Path, PathBuf};
use std::time::Duration;

frees!(sys::gjc_lock: gjc_lock_free, sys::gjc_lock_info: gjc_lock_info_free);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    /// The default: held while the file exists. It excludes Gajae Code, and works across a shared mount.
    File,
    /// Held while the kernel's lock on the file is. It excludes flock(1).
    Kernel,
    /// One of any number of readers, in kernel mode.
    Shared,
    /// One of up to this many holders, in kernel mode.
    Slots(u32),
}

/// A handle for a lock. Two of them for one path exclude each other, in any thread or process.
#[derive(Debug)]
pub struct Lock {
    handle: Owned<sys::gjc_lock>,
}

/// A lock is still held here only if its guard was forgotten.
impl Drop for Lock {
    fn drop(&mut self) {
        read!(gjc_lock_abandon(self.handle.0, std::ptr::null_mut()));
    }
}

impl Lock {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { handle: make!(gjc_lock_open(c(path.as_ref())?.ptr()))? })
    }

    /// The lock that any text names within a directory.
    pub fn open_key(directory: impl AsRef<Path>, key: &str) -> Result<Self> {
        Ok(Self { handle: make!(gjc_lock_open_key(c(directory.as_ref())?.ptr(), c(key)?.ptr()))? })
    }

    pub fn with_mode(self, mode: LockMode) -> Result<Self> {
        match mode {
            LockMode::File => call!(gjc_lock_set_mode(self.handle.0, sys::GJC_LOCK_MODE_FILE as u32)),
            LockMode::Kernel => call!(gjc_lock_set_mode(self.handle.0, sys::GJC_LOCK_MODE_KERNEL as u32)),
            LockMode::Shared => call!(gjc_lock_set_mode(self.handle.0, sys::GJC_LOCK_MODE_SHARED as u32)),
            LockMode::Slots(slots) => call!(gjc_lock_set_slots(self.handle.0, slots)),
        }
        .and(Ok(self))
    }

    pub fn path(&self) -> PathBuf {
        text!(gjc_lock_path(self.handle.0))
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_lock_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    /// Reports `tag` when the lock may have become free.
    pub fn watch(&self, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_lock_watch(self.handle.0, watch.handle.0, tag))
    }

    /// With `None` it waits for ever. After a timeout, the error's details name the holder.
    pub fn acquire(&mut self, timeout: Option<Duration>) -> Result<Guard<'_>> {
        call!(gjc_lock_acquire(self.handle.0, ms(timeout)))?;
        Ok(Guard::new(self))
    }

    pub fn try_acquire(&mut self) -> Result<Option<Guard<'_>>> {
        unless(Status::Timeout, self.acquire(Some(Duration::ZERO)))
    }

    /// Takes all of the locks or none, in an order that cannot deadlock.
    pub fn acquire_all<'a>(
        locks: impl IntoIterator<Item = &'a mut Self>,
        timeout: Option<Duration>,
    ) -> Result<Vec<Guard<'a>>> {
        let locks: Vec<_> = locks.into_iter().collect();
        let handles: Vec<_> = locks.iter().map(|lock| lock.handle.0).collect();
        call!(gjc_lock_acquire_all(handles.as_ptr(), handles.len(), ms(timeout)))?;
        Ok(locks.into_iter().map(Guard::new).collect())
    }

    /// Begins an acquire for an event loop, and never blocks.
    pub fn start(&mut self, timeout: Option<Duration>) -> Result<Progress<'_>> {
        let fd = get!(0, gjc_lock_fd(self.handle.0))?;
        let is_held = unless(Status::Pending, call!(gjc_lock_start(self.handle.0, ms(timeout))))?.is_some();
        Ok(Waiting { lock: Some(self), fd }.into_progress(is_held))
    }
}

/// A held lock, which is released on drop, or left stale if a panic drops it.
#[derive(Debug)]
#[must_use]
pub struct Guard<'a> {
    lock: &'a mut Lock,
    began_in_panic: bool,
}

impl<'a> Guard<'a> {
    fn new(lock: &'a mut Lock) -> Self {
        Self { lock, began_in_panic: std::thread::panicking() }
    }

    /// Whether the last holder died or abandoned the lock, so that what it guards may need repair.
    pub fn recovered(&self) -> bool {
        !read!(gjc_lock_recovered(self.lock.handle.0)).is_null()
    }

    /// That last holder.
    pub fn recovered_from(&self) -> Option<LockInfo> {
        self.recovered().then(|| LockInfo::lent(read!(gjc_lock_recovered(self.lock.handle.0))))
    }

    /// Fails with `LockLost` if the file was removed or replaced.
    pub fn verify(&self) -> Result<()> {
        call!(gjc_lock_verify(self.lock.handle.0))
    }

    /// Unlike a drop, this tells of a lock that was lost.
    pub fn release(self) -> Result<()> {
        call!(gjc_lock_release(std::mem::ManuallyDrop::new(self).lock.handle.0))
    }

    /// Leaves the lock stale. Use it when the work failed halfway with an `Err`, which a drop cannot see.
    pub fn abandon(self) -> Result<()> {
        call!(gjc_lock_abandon(std::mem::ManuallyDrop::new(self).lock.handle.0))
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.began_in_panic {
            read!(gjc_lock_abandon(self.lock.handle.0, std::ptr::null_mut()));
        } else {
            read!(gjc_lock_release(self.lock.handle.0, std::ptr::null_mut()));
        }
    }
}

#[derive(Debug)]
#[must_use]
pub enum Progress<'a> {
    Held(Guard<'a>),
    Waiting(Waiting<'a>),
}

/// A place in a lock's queue, which a drop gives up.
#[derive(Debug)]
pub struct Waiting<'a> {
    lock: Option<&'a mut Lock>,
    fd: i32,
}

impl<'a> Waiting<'a> {
    /// Readable when `step` is due.
    pub fn fd(&self) -> Descriptor<'_> {
        unsafe { system::borrow(self.fd.into()) }
    }

    pub fn step(self) -> Result<Progress<'a>> {
        let is_held = unless(Status::Pending, call!(gjc_lock_step(self.handle())))?.is_some();
        Ok(self.into_progress(is_held))
    }

    fn handle(&self) -> *mut sys::gjc_lock {
        self.lock.as_ref().map_or(std::ptr::null_mut(), |lock| lock.handle.0)
    }

    fn into_progress(mut self, is_held: bool) -> Progress<'a> {
        match self.lock.take() {
            Some(lock) if is_held => Progress::Held(Guard::new(lock)),
            lock => Progress::Waiting(Self { lock, fd: self.fd }),
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        read!(gjc_lock_release(self.handle(), std::ptr::null_mut()));
    }
}

codes! {
    LockState {
        Unknown = GJC_LOCK_UNKNOWN,
        Free = GJC_LOCK_FREE,
        Held = GJC_LOCK_HELD,
        Stale = GJC_LOCK_STALE,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LockInfo {
    pub state: LockState,
    /// A code such as "kernel_lock_held".
    pub reason: String,
    pub message: String,
    pub pid: Option<i64>,
    pub host: Option<String>,
}

impl LockInfo {
    fn lent(info: *const sys::gjc_lock_info) -> Self {
        Self {
            state: read!(gjc_lock_info_state(info)).into(),
            reason: text!(gjc_lock_info_reason(info)),
            message: text!(gjc_lock_info_message(info)),
            pid: Some(read!(gjc_lock_info_pid(info))).filter(|pid| *pid != 0),
            host: text!(gjc_lock_info_host(info)),
        }
    }
}

/// The verdict on one lock file.
#[derive(Debug)]
pub struct Inspection {
    pub info: LockInfo,
    handle: Owned<sys::gjc_lock_info>,
}

impl Inspection {
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let handle = make!(gjc_lock_inspect(c(path.as_ref())?.ptr()))?;
        Ok(Self { info: LockInfo::lent(handle.0), handle })
    }

    /// Removes exactly the file that was inspected, without proof that it is stale. See [`sys::gjc_lock_break`].
    pub fn break_lock(&self, force: bool, timeout: Option<Duration>) -> Result<()> {
        let flags = if force { sys::GJC_LOCK_BREAK_FORCE as u32 } else { 0 };
        call!(gjc_lock_break(self.handle.0, flags, ms(timeout)))
    }
}
