// Made by bindings/generate from include/gjc. Do not edit.
//! Reading JSON without a parser of your own: an error's details, any JSON result, or a stored record.
//!
//! A gjc_value is read-only. A `const gjc_value *` is lent: it lives as long as the value or error that it
//! came from, and must not be freed. Every getter accepts NULL and a value of another type, so lookups can be
//! chained and checked once, at the end. Several threads may read one value at once.
use crate::*;

/// a NULL pointer: there is no such member or item
pub const GJC_VALUE_NONE: i32 = 0;
/// JSON's null
pub const GJC_VALUE_NULL: i32 = 1;
/// false
pub const GJC_VALUE_FALSE: i32 = 2;
/// true
pub const GJC_VALUE_TRUE: i32 = 3;
/// a number, whole or not
pub const GJC_VALUE_NUMBER: i32 = 4;
/// a string
pub const GJC_VALUE_TEXT: i32 = 5;
/// an array
pub const GJC_VALUE_ARRAY: i32 = 6;
/// an object
pub const GJC_VALUE_OBJECT: i32 = 7;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_value([u8; 0], Opaque);

extern "C" {
    /// Parses `length` bytes of JSON. A byte order mark is skipped, and of two members with one name the last
    /// counts. Returns GJC_ERR_INVALID for bad JSON, GJC_ERR_UNSUPPORTED for a lone surrogate, a NUL in a member's
    /// name or a number beyond a double's range, and GJC_ERR_LIMIT past 256 levels or 1 GiB. Free \*value with
    /// gjc_value_free().
    pub fn gjc_value_parse(r#json: *const c_char, r#length: usize, r#value: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The error's details, lent until the error is freed. They are parsed on first use, so this call counts as a
    /// use of the error by one thread. NULL if there are none, or if memory ran out.
    pub fn gjc_error_value(r#error: *const gjc_error) -> *const gjc_value;
    /// One of the GJC_VALUE_ constants.
    pub fn gjc_value_type(r#value: *const gjc_value) -> i32;
    /// How many items an array has, or how many members an object has; otherwise 0.
    pub fn gjc_value_count(r#value: *const gjc_value) -> usize;
    /// An object's member, or NULL.
    pub fn gjc_value_member(r#value: *const gjc_value, r#name: *const c_char) -> *const gjc_value;
    /// An array's item, counting from 0, or NULL.
    pub fn gjc_value_item(r#value: *const gjc_value, r#index: usize) -> *const gjc_value;
    /// A string's content as UTF-8, or NULL. A string with U+0000 inside gives NULL too, and is never cut short.
    /// Read paths with gjc_value_to_path().
    pub fn gjc_value_text(r#value: *const gjc_value) -> *const c_char;
    /// A whole number, or a string of decimal digits with an optional minus sign, which is how libgjc writes
    /// 64-bit values. Gives `fallback` for anything else, and for what int64_t cannot hold. A number written with
    /// a fraction or an exponent is read as a double, and counts only below 2^53.
    pub fn gjc_value_integer(r#value: *const gjc_value, r#fallback: i64) -> i64;
    /// The bytes of a path that libgjc wrote as a string, including those that are not UTF-8. Returns
    /// GJC_ERR_INVALID if the value is no such string. Free \*path with gjc_string_free().
    pub fn gjc_value_to_path(r#value: *const gjc_value, r#path: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The value as compact JSON, with members in their order. Integers that fit int64_t are exact; other numbers
    /// are rounded to doubles. Free \*json with gjc_string_free().
    pub fn gjc_value_to_json(r#value: *const gjc_value, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a value that a call gave away, and with it all that was lent from it.
    pub fn gjc_value_free(r#value: *mut gjc_value);
}
