use crate::ffi::{c, ms, Owned};
use crate::{sys, Cancel, FileFlags, FileIdentity, Json, Result};
use std::{io, path::Path, ptr::null, time::Duration};

frees!(sys::gjc_batch: gjc_batch_free);

/// What a batch requires of the file that a name has now.
#[derive(Clone, Copy, Debug)]
pub enum Existing<'a> {
    Any,
    Absent,
    Is(&'a FileIdentity),
}

impl Existing<'_> {
    fn arguments(self) -> (*const sys::gjc_file_identity, u32) {
        match self {
            Self::Any => (null(), 0),
            Self::Absent => (null(), FileFlags::ABSENT.0),
            Self::Is(identity) => (identity.handle.0, 0),
        }
    }
}

/// Changes to several files beneath one directory, all or none. Dropping it changes nothing. Writing to it adds to
/// the file of the last put.
#[derive(Debug)]
#[must_use]
pub struct Batch {
    handle: Owned<sys::gjc_batch>,
    recovered: Option<Json>,
}

impl Batch {
    /// Takes the directory's lock, and finishes any batch that a crash interrupted.
    pub fn begin(directory: impl AsRef<Path>, timeout: Option<Duration>, cancel: Option<&Cancel>) -> Result<Self> {
        let (directory, mut handle) = (c(directory.as_ref())?, Owned::null());
        let recovered = make!(gjc_batch_begin(directory.ptr(), ms(timeout), Cancel::ptr(cancel), &mut handle.0))?;
        Ok(Self { handle, recovered: (!recovered.0.is_null()).then_some(Json(recovered)) })
    }

    /// A batch of one file, to be written piece by piece.
    pub fn begin_file(path: impl AsRef<Path>, mode: u32, flags: FileFlags) -> Result<Self> {
        Ok(Self { handle: make!(gjc_batch_begin_file(c(path.as_ref())?.ptr(), mode, flags.0))?, recovered: None })
    }

    /// What `begin` did about an interrupted batch.
    pub fn recovered(&self) -> Option<&Json> {
        self.recovered.as_ref()
    }

    pub fn put(&mut self, name: impl AsRef<Path>, data: impl AsRef<[u8]>) -> Result<()> {
        self.put_with(name, data, 0, Existing::Any)
    }

    pub fn put_with(
        &mut self,
        name: impl AsRef<Path>,
        data: impl AsRef<[u8]>,
        mode: u32,
        existing: Existing,
    ) -> Result<()> {
        let (name, data, (expected, flags)) = (c(name.as_ref())?, data.as_ref(), existing.arguments());
        call!(gjc_batch_put(self.handle.0, name.ptr(), data.as_ptr().cast(), data.len(), mode, expected, flags))
    }

    pub fn remove(&mut self, name: impl AsRef<Path>, existing: Existing) -> Result<()> {
        let (expected, flags) = existing.arguments();
        call!(gjc_batch_remove(self.handle.0, c(name.as_ref())?.ptr(), expected, flags))
    }

    pub fn commit(self) -> Result<()> {
        call!(gjc_batch_commit(self.handle.0))
    }
}

impl io::Write for Batch {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        call!(gjc_batch_append(self.handle.0, data.as_ptr().cast(), data.len()))?;
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
