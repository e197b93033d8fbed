use crate::error::unless;
use crate::ffi::{ms, Owned};
use crate::{sys, system, Cancel, Descriptor, Result, Status};
use std::time::Duration;

frees!(sys::gjc_watch: gjc_watch_free);

/// Waits until something may have changed. Each area's `watch` method adds its thing under a tag of your choice.
/// Add first and read afterwards, and no change is missed.
#[derive(Debug)]
pub struct Watch {
    pub(crate) handle: Owned<sys::gjc_watch>,
}

impl Watch {
    pub fn new() -> Result<Self> {
        Ok(Self { handle: make!(gjc_watch_new())? })
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_watch_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    pub fn remove(&self, tag: i64) {
        read!(gjc_watch_remove(self.handle.0, tag))
    }

    /// For an event loop. When it is readable, call `next` with a timeout of zero until that gives `None`.
    pub fn fd(&self) -> Result<Descriptor<'_>> {
        let fd = get!(0, gjc_watch_fd(self.handle.0))?;
        Ok(unsafe { system::borrow(fd) })
    }

    /// The tag of a thing that may have changed, or `None` after the timeout.
    pub fn next(&self, timeout: Option<Duration>) -> Result<Option<i64>> {
        unless(Status::Timeout, get!(0, gjc_watch_next(self.handle.0, ms(timeout))))
    }
}
