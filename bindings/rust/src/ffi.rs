//! The C interface's conventions, once: errors, ownership, strings, timeouts, codes and flags.
//!
//! The macros hide an `unsafe` call. It is sound if each pointer comes from a live `Owned`, slice or `CString`, which
//! a temporary in the argument list is. libgjc copies its inputs and calls nothing back, and an `Owned` is not `Sync`,
//! so a method that takes `&self` is still the only user of its handle.
use crate::{system, Error, Result};
use std::ffi::{CStr, CString, OsStr};
use std::os::raw::c_char;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::time::Duration;

/// Calls a function that can fail, adding its last argument.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = $crate::ffi::Owned::null();
        let status = unsafe { $crate::sys::$function($($argument,)* &mut error.0) };
        $crate::error::to_result(status, error)
    }};
}

/// The same for a function whose last result is a number or a lent pointer, which starts as `$initial`.
macro_rules! get {
    ($initial:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = $initial;
        call!($function($($argument,)* &mut result)).map(|()| result)
    }};
}

/// The same for a last result that the caller must free.
macro_rules! make {
    ($($call:tt)*) => { get!(std::ptr::null_mut(), $($call)*).map($crate::ffi::Owned) };
}

/// Calls a function that cannot fail.
macro_rules! read {
    ($function:ident($($argument:expr),*)) => { unsafe { $crate::sys::$function($($argument),*) } };
}

/// The same for one that lends a string, which is copied unless it is NULL.
macro_rules! text {
    ($function:ident($($argument:expr),*)) => { unsafe { $crate::ffi::copy($crate::sys::$function($($argument),*)) } };
}

/// An enum of C constants. The first variant also stands for any that a later library adds.
macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_code:ident, $($variant:ident = $code:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum $name {
            #[doc = concat!("[`sys::", stringify!($first_code), "`]")]
            $first = sys::$first_code,
            $(#[doc = concat!("[`sys::", stringify!($code), "`]")] $variant = sys::$code,)*
        }

        impl From<i32> for $name {
            fn from(code: i32) -> Self {
                match code {
                    $(sys::$code => Self::$variant,)*
                    _ => Self::$first,
                }
            }
        }
    };
}

/// A set of C flags, joined with `|`.
macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($flag:ident = $code:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub const NONE: Self = Self(0);
            $(#[doc = concat!("[`sys::", stringify!($code), "`]")] pub const $flag: Self = Self(sys::$code as u32);)*

            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

/// Names the function that frees each kind of handle.
macro_rules! frees {
    ($($kind:ty: $function:ident),*) => {$(
        impl $crate::ffi::Free for $kind {
            const FREE: unsafe extern "C" fn(*mut Self) = $crate::sys::$function;
        }
    )*};
}

pub trait Free {
    const FREE: unsafe extern "C" fn(*mut Self);
}

frees!(c_char: gjc_string_free);

/// A handle that is freed on drop, or NULL.
pub struct Owned<T: Free>(pub *mut T);

// SAFETY: libgjc ties no handle to a thread.
unsafe impl<T: Free> Send for Owned<T> {}

impl<T: Free> Owned<T> {
    pub fn null() -> Self {
        Self(null_mut())
    }
}

impl<T: Free> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { T::FREE(self.0) }
    }
}

impl<T: Free> std::fmt::Debug for Owned<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl Owned<c_char> {
    pub fn into<T: FromBytes>(self) -> T {
        unsafe { copy(self.0) }
    }

    /// # Safety
    /// The string must have `size` bytes.
    pub unsafe fn into_bytes(self, size: usize) -> Vec<u8> {
        std::slice::from_raw_parts(self.0.cast(), size).to_vec()
    }
}

/// What a C string can be copied into. NULL is `None`, or else empty.
pub trait FromBytes: Default {
    fn from_bytes(bytes: &[u8]) -> Self;
}

impl FromBytes for String {
    fn from_bytes(bytes: &[u8]) -> Self {
        String::from_utf8_lossy(bytes).into_owned()
    }
}

impl FromBytes for std::ffi::OsString {
    fn from_bytes(bytes: &[u8]) -> Self {
        system::from_bytes(bytes)
    }
}

impl FromBytes for PathBuf {
    fn from_bytes(bytes: &[u8]) -> Self {
        system::from_bytes(bytes).into()
    }
}

impl<T: FromBytes> FromBytes for Option<T> {
    fn from_bytes(bytes: &[u8]) -> Self {
        Some(T::from_bytes(bytes))
    }
}

/// # Safety
/// `string` must be NULL or end with a NUL.
pub unsafe fn copy<T: FromBytes>(string: *const c_char) -> T {
    if string.is_null() {
        return T::default();
    }
    T::from_bytes(CStr::from_ptr(string).to_bytes())
}

/// A string for C, or NULL.
#[derive(Debug)]
pub struct Argument(Option<CString>);

impl Argument {
    pub fn ptr(&self) -> *const c_char {
        self.0.as_ref().map_or(null(), |text| text.as_ptr())
    }
}

pub fn c(text: impl AsRef<OsStr>) -> Result<Argument> {
    let text =
        CString::new(system::to_bytes(text.as_ref())).map_err(|_| Error::invalid("a path or name holds a NUL"))?;
    Ok(Argument(Some(text)))
}

pub fn optional(text: Option<impl AsRef<OsStr>>) -> Result<Argument> {
    text.map_or(Ok(Argument(None)), c)
}

pub fn pointers(arguments: &[Argument]) -> Vec<*const c_char> {
    arguments.iter().map(Argument::ptr).collect()
}

/// Rounds up, since to libgjc 0 means one try. `None`, and what is too long to count, wait for ever.
pub fn ms(timeout: Option<Duration>) -> i64 {
    timeout.and_then(|time| ((time.as_nanos() + 999_999) / 1_000_000).try_into().ok()).unwrap_or(-1)
}
