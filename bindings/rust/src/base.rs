use crate::ffi::Owned;
use crate::{sys, Result};
use std::path::PathBuf;

frees!(sys::gjc_cancel: gjc_cancel_free, sys::gjc_report: gjc_report_free);

/// The version of the library that is running.
pub fn version() -> String {
    text!(gjc_version())
}

/// Ends the waits of each handle that it is attached to, from any thread, with the status `Cancelled`.
#[derive(Debug)]
pub struct Cancel(Owned<sys::gjc_cancel>);

// SAFETY: any thread may trigger or attach one.
unsafe impl Sync for Cancel {}

impl Cancel {
    pub fn new() -> Result<Self> {
        make!(gjc_cancel_new()).map(Self)
    }

    /// Ends waits now and from now on.
    pub fn trigger(&self) {
        read!(gjc_cancel_trigger(Self::ptr(Some(self))))
    }

    pub(crate) fn ptr(cancel: Option<&Self>) -> *mut sys::gjc_cancel {
        cancel.map_or(std::ptr::null_mut(), |Self(handle)| handle.0)
    }
}

/// What a call did or found at one path or name. The call's C documentation lists the outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub outcome: String,
    pub path: PathBuf,
    pub reason: Option<String>,
}

pub type Report = Vec<Entry>;

pub(crate) fn lent_report(report: *const sys::gjc_report) -> Report {
    let entry = |index| Entry {
        outcome: text!(gjc_report_outcome(report, index)),
        path: text!(gjc_report_path(report, index)),
        reason: text!(gjc_report_reason(report, index)),
    };
    (0..read!(gjc_report_count(report))).map(entry).collect()
}

pub(crate) fn report(report: Owned<sys::gjc_report>) -> Report {
    lent_report(report.0)
}
