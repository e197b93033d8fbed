use crate::ffi::Owned;
use crate::{sys, Json};
use std::path::PathBuf;
use std::{fmt, io};

frees!(sys::gjc_error: gjc_error_free);

codes! {
    /// Why a call failed. It also compares equal to its name, such as `"lock_lost"`.
    Status {
        Unsupported = GJC_ERR_UNSUPPORTED,
        Invalid = GJC_ERR_INVALID,
        NoMemory = GJC_ERR_NO_MEMORY,
        Io = GJC_ERR_IO,
        Permission = GJC_ERR_PERMISSION,
        NotFound = GJC_ERR_NOT_FOUND,
        Exists = GJC_ERR_EXISTS,
        WrongType = GJC_ERR_WRONG_TYPE,
        Timeout = GJC_ERR_TIMEOUT,
        Cancelled = GJC_ERR_CANCELLED,
        Pending = GJC_ERR_PENDING,
        State = GJC_ERR_STATE,
        LockLost = GJC_ERR_LOCK_LOST,
        Mismatch = GJC_ERR_MISMATCH,
        Conflict = GJC_ERR_CONFLICT,
        Uncertain = GJC_ERR_UNCERTAIN,
        Refused = GJC_ERR_REFUSED,
        Corrupt = GJC_ERR_CORRUPT,
        Limit = GJC_ERR_LIMIT,
        Incomplete = GJC_ERR_INCOMPLETE,
        MaybeCommitted = GJC_ERR_MAYBE_COMMITTED,
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name: String = text!(gjc_status_name(*self as i32));
        out.write_str(&name)
    }
}

impl PartialEq<&str> for Status {
    fn eq(&self, name: &&str) -> bool {
        self.to_string().as_str() == *name
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    pub status: Status,
    /// One sentence for a person. It may quote paths and file content, so escape it for a terminal.
    pub message: String,
    /// The system's error number, or 0. `io::Error::from_raw_os_error` takes it, on Windows too.
    pub errno: i32,
    pub path: Option<PathBuf>,
    /// Gajae Code's own code, such as "install_conflict".
    pub code: Option<String>,
    details: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(message: &str) -> Self {
        Self { status: Status::Invalid, message: message.into(), errno: 0, path: None, code: None, details: None }
    }

    /// What the failed C function documents as its details.
    pub fn details(&self) -> Option<Json> {
        Json::parse(self.details.as_ref()?).ok()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.status {
            Status::Invalid => io::ErrorKind::InvalidInput,
            Status::NoMemory => io::ErrorKind::OutOfMemory,
            Status::Permission => io::ErrorKind::PermissionDenied,
            Status::NotFound => io::ErrorKind::NotFound,
            Status::Exists => io::ErrorKind::AlreadyExists,
            Status::Timeout => io::ErrorKind::TimedOut,
            Status::Corrupt => io::ErrorKind::InvalidData,
            Status::Unsupported => io::ErrorKind::Unsupported,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

pub(crate) fn to_result(status: sys::gjc_status, error: Owned<sys::gjc_error>) -> Result<()> {
    if status == sys::GJC_OK {
        return Ok(());
    }
    Err(Error {
        status: status.into(),
        message: text!(gjc_error_message(error.0)),
        errno: read!(gjc_error_errno(error.0)),
        path: text!(gjc_error_path(error.0)),
        code: text!(gjc_error_code(error.0)),
        details: text!(gjc_error_details(error.0)),
    })
}

/// Turns the one failure that is an ordinary answer into `None`.
pub(crate) fn unless<T>(status: Status, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.status == status => Ok(None),
        other => other.map(Some),
    }
}
