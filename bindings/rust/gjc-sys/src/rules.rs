// Made by bindings/generate from include/gjc. Do not edit.
//! Rule sets: sets of texts, such as permissions, whose copies can be merged without undoing a deletion.
//!
//! A set is one record of a store, and a key with no record is an empty set. Each add gets a tag of its own,
//! and a deletion leaves a tombstone for each add of that rule that the set has. Merging gives one result in
//! any order, however often it is repeated.
//!
//! Each call gives the set as {"version", "rev", "rules", "quarantined", "entries", "dropped"}. "rules" lists
//! the rules in force, and "quarantined" the reasons for which the set is quarantined, both in the order of
//! their bytes. The whole, as JSON text, is a copy that another set can merge. Free \*set with
//! gjc_value_free().
//!
//! The calls return as the store's do. A record that is damaged or no rule set is GJC_ERR_CORRUPT, and is
//! never read as empty or overwritten.
use crate::*;

/// bytes in a rule or reason
pub const GJC_RULES_TEXT_MAX: i32 = 65536;
/// bytes in a copy to merge
pub const GJC_RULES_COPY_MAX: i32 = 33554432;
/// adds the rule `text`, unless the set is quarantined
pub const GJC_RULES_ADD: i32 = 1;
/// adds a rule that only restricts, also to a quarantined set
pub const GJC_RULES_TIGHTEN: i32 = 2;
/// deletes the rule `text`
pub const GJC_RULES_DELETE: i32 = 3;
/// quarantines the set for the reason `text`
pub const GJC_RULES_QUARANTINE: i32 = 4;
/// ends the quarantine that has the reason `text`
pub const GJC_RULES_LIFT: i32 = 5;
/// merges `text`, which is a copy of a set as JSON
pub const GJC_RULES_MERGE: i32 = 6;

extern "C" {
    /// Reads a set, and never blocks.
    pub fn gjc_rules_get(r#store: *const gjc_store, r#scope: *const c_char, r#key: *const c_char, r#set: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes one change, which is one of the constants above, and blocks for up to `timeout_ms`. A change that has
    /// no effect succeeds and keeps the revision, so any change may be repeated. Returns GJC_ERR_REFUSED for
    /// GJC_RULES_ADD in a quarantined set, GJC_ERR_INVALID for a copy that is none, and GJC_ERR_LIMIT if the set
    /// would outgrow a record. `set` may be NULL.
    pub fn gjc_rules_change(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#change: i32, r#text: *const c_char, r#timeout_ms: i64, r#set: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Drops the tombstones that are at least `age_ms` old, or all for 0, and blocks for up to `timeout_ms`. Their
    /// deletions still hold against any copy, however old. `set` may be NULL.
    pub fn gjc_rules_drop_tombstones(r#store: *mut gjc_store, r#scope: *const c_char, r#key: *const c_char, r#age_ms: i64, r#timeout_ms: i64, r#set: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
}
