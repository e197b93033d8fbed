use crate::base::report;
use crate::ffi::{c, Owned};
use crate::{sys, Report, Result};
use std::path::Path;

frees!(sys::gjc_file_identity: gjc_file_identity_free, sys::gjc_root: gjc_root_free, sys::gjc_tree: gjc_tree_free);

flags! {
    /// Each C function's documentation says which of these it takes.
    FileFlags {
        ANY_TYPE = GJC_FILE_ANY_TYPE,
        NO_SYNC = GJC_FILE_NO_SYNC,
        NO_SYMLINKS = GJC_FILE_NO_SYMLINKS,
        ONE_LINK = GJC_FILE_ONE_LINK,
        OWNED = GJC_FILE_OWNED,
        BY_CONTENT = GJC_FILE_BY_CONTENT,
        DRY_RUN = GJC_FILE_DRY_RUN,
        NO_RESUME = GJC_FILE_NO_RESUME,
        ABSENT = GJC_BATCH_ABSENT,
        FOLLOW = GJC_BATCH_FOLLOW,
    }
}

/// Creates or replaces a file durably: a reader, or a crash, finds all of the old content or all of the new.
pub fn replace(path: impl AsRef<Path>, data: impl AsRef<[u8]>) -> Result<()> {
    replace_with(path, data, 0, FileFlags::NONE)
}

/// A `mode` of 0 keeps the old file's, and gives a new one 0600.
pub fn replace_with(path: impl AsRef<Path>, data: impl AsRef<[u8]>, mode: u32, flags: FileFlags) -> Result<()> {
    let data = data.as_ref();
    call!(gjc_file_replace(c(path.as_ref())?.ptr(), data.as_ptr().cast(), data.len(), mode, flags.0))
}

/// Renames your own finished file over `path`.
pub fn replace_from(path: impl AsRef<Path>, source: impl AsRef<Path>, flags: FileFlags) -> Result<()> {
    call!(gjc_file_replace_from(c(path.as_ref())?.ptr(), c(source.as_ref())?.ptr(), flags.0))
}

/// Creates a file with all of its content at once. If the name is taken, it fails with `Exists`.
pub fn publish(path: impl AsRef<Path>, data: impl AsRef<[u8]>) -> Result<()> {
    publish_with(path, data, 0, FileFlags::NONE)
}

/// A `mode` of 0 stands for 0600.
pub fn publish_with(path: impl AsRef<Path>, data: impl AsRef<[u8]>, mode: u32, flags: FileFlags) -> Result<()> {
    let data = data.as_ref();
    call!(gjc_file_publish(c(path.as_ref())?.ptr(), data.as_ptr().cast(), data.len(), mode, flags.0))
}

/// Renames your own finished file or directory to `path`, unless that is taken.
pub fn publish_from(path: impl AsRef<Path>, source: impl AsRef<Path>, flags: FileFlags) -> Result<()> {
    call!(gjc_file_publish_from(c(path.as_ref())?.ptr(), c(source.as_ref())?.ptr(), flags.0))
}

/// Removes what dead writers left in one directory.
pub fn sweep(directory: impl AsRef<Path>, flags: FileFlags) -> Result<Report> {
    make!(gjc_file_sweep(c(directory.as_ref())?.ptr(), flags.0)).map(report)
}

/// The file that a path named at one moment. Acts with it fail with `Mismatch` if the path has come to mean another.
#[derive(Debug)]
pub struct FileIdentity {
    pub(crate) handle: Owned<sys::gjc_file_identity>,
}

impl FileIdentity {
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        Self::of_with(path, FileFlags::NONE)
    }

    pub fn of_with(path: impl AsRef<Path>, flags: FileFlags) -> Result<Self> {
        Ok(Self { handle: make!(gjc_file_identify(c(path.as_ref())?.ptr(), flags.0))? })
    }

    pub fn from_json(json: &str) -> Result<Self> {
        Ok(Self { handle: make!(gjc_file_identity_from_json(json.as_ptr().cast(), json.len()))? })
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(make!(gjc_file_identity_to_json(self.handle.0))?.into())
    }

    pub fn sha256(&self) -> Option<String> {
        text!(gjc_file_identity_sha256(self.handle.0))
    }

    pub fn size(&self) -> u64 {
        read!(gjc_file_identity_size(self.handle.0))
    }

    /// Whether the fields that both have are the same.
    pub fn matches(&self, other: &Self) -> bool {
        read!(gjc_file_identity_compare(self.handle.0, other.handle.0)) == 0
    }

    pub fn verify(&self, path: impl AsRef<Path>) -> Result<()> {
        call!(gjc_file_verify(c(path.as_ref())?.ptr(), self.handle.0))
    }

    pub fn unlink(&self, path: impl AsRef<Path>) -> Result<()> {
        self.unlink_with(path, FileFlags::NONE)
    }

    pub fn unlink_with(&self, path: impl AsRef<Path>, flags: FileFlags) -> Result<()> {
        call!(gjc_file_unlink(c(path.as_ref())?.ptr(), self.handle.0, flags.0))
    }

    /// Renames the file to `aside`, a name in the same directory.
    pub fn detach(&self, path: impl AsRef<Path>, aside: impl AsRef<Path>, flags: FileFlags) -> Result<()> {
        call!(gjc_file_detach(c(path.as_ref())?.ptr(), self.handle.0, c(aside.as_ref())?.ptr(), flags.0))
    }

    /// Undoes `detach`, given the same arguments.
    pub fn restore(&self, path: impl AsRef<Path>, aside: impl AsRef<Path>, flags: FileFlags) -> Result<()> {
        call!(gjc_file_restore(c(path.as_ref())?.ptr(), self.handle.0, c(aside.as_ref())?.ptr(), flags.0))
    }
}

/// A directory to read beneath. No path or symlink leads out of it.
#[derive(Debug)]
pub struct Root {
    handle: Owned<sys::gjc_root>,
}

// SAFETY: several threads may read through one root.
unsafe impl Sync for Root {}

impl Root {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { handle: make!(gjc_root_open(c(path.as_ref())?.ptr()))? })
    }

    /// A whole file of up to `limit` bytes, as it was at one moment.
    pub fn read(&self, relative: impl AsRef<Path>, limit: usize, flags: FileFlags) -> Result<Vec<u8>> {
        self.read_into(relative.as_ref(), limit, flags, std::ptr::null_mut())
    }

    /// The same, with the identity of what was read.
    pub fn read_identified(
        &self,
        relative: impl AsRef<Path>,
        limit: usize,
        flags: FileFlags,
    ) -> Result<(Vec<u8>, FileIdentity)> {
        let mut handle = Owned::null();
        Ok((self.read_into(relative.as_ref(), limit, flags, &mut handle.0)?, FileIdentity { handle }))
    }

    fn read_into(
        &self,
        relative: &Path,
        limit: usize,
        flags: FileFlags,
        identity: *mut *mut sys::gjc_file_identity,
    ) -> Result<Vec<u8>> {
        let (mut data, mut size) = (Owned::null(), 0);
        call!(gjc_root_read(self.handle.0, c(relative)?.ptr(), limit, flags.0, &mut data.0, &mut size, identity))?;
        Ok(unsafe { data.into_bytes(size) })
    }
}

/// A snapshot of a directory and all beneath it.
#[derive(Debug)]
pub struct Tree {
    handle: Owned<sys::gjc_tree>,
}

impl Tree {
    pub fn snapshot(path: impl AsRef<Path>, flags: FileFlags) -> Result<Self> {
        Ok(Self { handle: make!(gjc_tree_snapshot(c(path.as_ref())?.ptr(), flags.0))? })
    }

    pub fn from_json(json: &str) -> Result<Self> {
        Ok(Self { handle: make!(gjc_tree_from_json(json.as_ptr().cast(), json.len()))? })
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(make!(gjc_tree_to_json(self.handle.0))?.into())
    }

    pub fn compare(&self, path: impl AsRef<Path>, flags: FileFlags) -> Result<Report> {
        make!(gjc_tree_compare(c(path.as_ref())?.ptr(), self.handle.0, flags.0)).map(report)
    }

    /// Removes what is still as in the snapshot, and keeps what was added or changed.
    pub fn remove(&self, path: impl AsRef<Path>, flags: FileFlags) -> Result<Report> {
        make!(gjc_tree_remove(c(path.as_ref())?.ptr(), self.handle.0, flags.0)).map(report)
    }
}
