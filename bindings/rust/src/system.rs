//! What differs between the systems: the bytes of a path, and what an event loop waits for.

#[cfg(unix)]
mod this {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::io::{AsRawFd, BorrowedFd};

    /// A `BorrowedFd`, or on Windows a `BorrowedHandle`.
    pub type Descriptor<'a> = BorrowedFd<'a>;

    pub unsafe fn borrow<'a>(number: i64) -> Descriptor<'a> {
        BorrowedFd::borrow_raw(number as i32)
    }

    pub fn number(descriptor: Descriptor) -> i32 {
        descriptor.as_raw_fd()
    }

    pub fn to_bytes(text: &OsStr) -> Vec<u8> {
        // With room for the NUL.
        let mut bytes = Vec::with_capacity(text.len() + 1);
        bytes.extend_from_slice(text.as_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> OsString {
        OsStr::from_bytes(bytes).into()
    }
}

/// Text is UTF-8, in which a lone surrogate has the three bytes that its number would.
#[cfg(windows)]
mod this {
    use std::ffi::{OsStr, OsString};
    use std::os::windows::ffi::{OsStrExt, OsStringExt};
    use std::os::windows::io::{AsRawHandle, BorrowedHandle, RawHandle};

    /// A `BorrowedHandle`, or on other systems a `BorrowedFd`.
    pub type Descriptor<'a> = BorrowedHandle<'a>;

    pub unsafe fn borrow<'a>(number: i64) -> Descriptor<'a> {
        BorrowedHandle::borrow_raw(number as RawHandle)
    }

    pub fn number(descriptor: Descriptor) -> i32 {
        descriptor.as_raw_handle() as i32
    }

    pub fn to_bytes(text: &OsStr) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len() + 1);
        for letter in char::decode_utf16(text.encode_wide()) {
            match letter.map_err(|error| error.unpaired_surrogate()) {
                Ok(letter) => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
                Err(unit) => bytes.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]),
            }
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> OsString {
        let mut units = Vec::new();
        while let Some(at) = bytes.windows(3).position(|three| three[0] == 0xED && three[1] >= 0xA0) {
            units.extend(String::from_utf8_lossy(&bytes[..at]).encode_utf16());
            units.push(0xD000 | u16::from(bytes[at + 1] & 0x3F) << 6 | u16::from(bytes[at + 2] & 0x3F));
            bytes = &bytes[at + 3..];
        }
        units.extend(String::from_utf8_lossy(bytes).encode_utf16());
        OsString::from_wide(&units)
    }
}

pub use this::*;
