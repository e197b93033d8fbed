use crate::ffi::{c, ms};
use crate::{sys, Json, Result, Store};
use std::time::Duration;

codes! {
    RuleChange {
        Add = GJC_RULES_ADD,
        Tighten = GJC_RULES_TIGHTEN,
        Delete = GJC_RULES_DELETE,
        Quarantine = GJC_RULES_QUARANTINE,
        Lift = GJC_RULES_LIFT,
        Merge = GJC_RULES_MERGE,
    }
}

/// A set of texts in one record, whose copies can be merged. Each method gives the set as [`sys::rules`] describes.
#[derive(Clone, Copy, Debug)]
pub struct RuleSet<'a> {
    store: &'a Store,
    scope: &'a str,
    key: &'a str,
}

impl Store {
    pub fn rule_set<'a>(&'a self, scope: &'a str, key: &'a str) -> RuleSet<'a> {
        RuleSet { store: self, scope, key }
    }
}

impl RuleSet<'_> {
    pub fn get(&self) -> Result<Json> {
        make!(gjc_rules_get(self.store.handle.0, c(self.scope)?.ptr(), c(self.key)?.ptr())).map(Json)
    }

    pub fn change(&self, change: RuleChange, text: &str, timeout: Option<Duration>) -> Result<Json> {
        let (scope, key, text) = (c(self.scope)?, c(self.key)?, c(text)?);
        make!(gjc_rules_change(self.store.handle.0, scope.ptr(), key.ptr(), change as i32, text.ptr(), ms(timeout)))
            .map(Json)
    }

    /// Drops the tombstones that are at least `age` old.
    pub fn drop_tombstones(&self, age: Duration, timeout: Option<Duration>) -> Result<Json> {
        let (scope, key, age_ms) = (c(self.scope)?, c(self.key)?, age.as_millis().try_into().unwrap_or(i64::MAX));
        make!(gjc_rules_drop_tombstones(self.store.handle.0, scope.ptr(), key.ptr(), age_ms, ms(timeout))).map(Json)
    }
}
