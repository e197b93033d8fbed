use crate::ffi::{c, Owned};
use crate::{sys, Result};
use std::ffi::CStr;
use std::marker::PhantomData;
use std::path::PathBuf;

frees!(sys::gjc_value: gjc_value_free);

/// Parsed JSON. For more than a few lookups, give its text to a JSON crate.
#[derive(Debug)]
pub struct Json(pub(crate) Owned<sys::gjc_value>);

// SAFETY: a value never changes.
unsafe impl Sync for Json {}

impl Json {
    pub fn parse(text: &str) -> Result<Self> {
        make!(gjc_value_parse(text.as_ptr().cast(), text.len())).map(Self)
    }

    pub fn value(&self) -> Value<'_> {
        let Self(handle) = self;
        Value::lent(handle.0)
    }

    pub fn member(&self, name: &str) -> Value<'_> {
        self.value().member(name)
    }
}

/// A part of some JSON, or nothing. Lookups can be chained, and checked once at the end.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(*const sys::gjc_value, PhantomData<&'a Json>);

impl<'a> Value<'a> {
    pub(crate) fn lent(value: *const sys::gjc_value) -> Self {
        Self(value, PhantomData)
    }

    pub fn exists(self) -> bool {
        !self.0.is_null()
    }

    pub fn is_null(self) -> bool {
        read!(gjc_value_type(self.0)) == sys::GJC_VALUE_NULL
    }

    pub fn member(self, name: &str) -> Self {
        Self::lent(c(name).map_or(std::ptr::null(), |name| read!(gjc_value_member(self.0, name.ptr()))))
    }

    pub fn item(self, index: usize) -> Self {
        Self::lent(read!(gjc_value_item(self.0, index)))
    }

    /// An array's items; nothing for anything else.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        (0..).map(move |index| self.item(index)).take_while(|item| item.exists())
    }

    pub fn as_bool(self) -> Option<bool> {
        match read!(gjc_value_type(self.0)) {
            sys::GJC_VALUE_TRUE => Some(true),
            sys::GJC_VALUE_FALSE => Some(false),
            _ => None,
        }
    }

    /// A whole number, or a string of digits, which is how libgjc writes 64-bit values.
    pub fn as_i64(self) -> Option<i64> {
        let number = read!(gjc_value_integer(self.0, 0));
        (number == read!(gjc_value_integer(self.0, 1))).then_some(number)
    }

    pub fn as_str(self) -> Option<&'a str> {
        let text = read!(gjc_value_text(self.0));
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().ok())?
    }

    /// A path that libgjc wrote, with its bytes that are not UTF-8.
    pub fn to_path(self) -> Result<PathBuf> {
        Ok(make!(gjc_value_to_path(self.0))?.into())
    }

    pub fn to_json(self) -> Result<String> {
        Ok(make!(gjc_value_to_json(self.0))?.into())
    }
}
