use crate::base::report;
use crate::error::unless;
use crate::ffi::{c, ms, optional, pointers, Owned};
use crate::{sys, Cancel, Json, Report, Result, Status, Value, Watch};
use std::{path::Path, time::Duration};

frees!(sys::gjc_store: gjc_store_free, sys::gjc_store_transaction: gjc_store_transaction_free);
frees!(sys::gjc_store_listing: gjc_store_listing_free, sys::gjc_store_page: gjc_store_page_free);
frees!(sys::gjc_record: gjc_record_free);

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    pub key: String,
    /// JSON text, as it was put.
    pub value: String,
    pub revision: i64,
    pub lineage: i64,
}

impl Record {
    fn lent(record: *const sys::gjc_record) -> Self {
        Self {
            key: text!(gjc_record_key(record)),
            value: text!(gjc_record_value(record)),
            revision: read!(gjc_record_revision(record)),
            lineage: read!(gjc_record_lineage(record)),
        }
    }

    fn given(record: Owned<sys::gjc_record>) -> Self {
        Self::lent(record.0)
    }
}

/// What a change requires of the record that is there. If that does not hold, it fails with `Conflict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Any,
    Absent,
    Revision(i64),
}

impl Expect {
    fn code(self) -> Result<i64> {
        match self {
            Self::Any => Ok(sys::GJC_STORE_ANY.into()),
            Self::Absent => Ok(sys::GJC_STORE_ABSENT.into()),
            Self::Revision(revision) if revision > 0 => Ok(revision),
            Self::Revision(_) => Err(crate::Error::invalid("revisions start at 1")),
        }
    }
}

codes! {
    Restriction {
        GrowOnly = GJC_STORE_GROW_ONLY,
        ShrinkOnly = GJC_STORE_SHRINK_ONLY,
    }
}

/// Revisioned JSON records by scope and key. A change is on disk when its call returns.
#[derive(Debug)]
pub struct Store {
    pub(crate) handle: Owned<sys::gjc_store>,
    flags: u32,
}

impl Store {
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { handle: make!(gjc_store_open(c(directory.as_ref())?.ptr()))?, flags: 0 })
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_store_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    /// Makes the list `field` tighten-only for changes through this handle.
    pub fn restrict(&mut self, field: &str, rule: Restriction) -> Result<()> {
        call!(gjc_store_restrict(self.handle.0, c(field)?.ptr(), rule as i32))
    }

    /// Whether changes from now on may loosen restricted lists.
    pub fn set_operator(&mut self, is_operator: bool) {
        self.flags = if is_operator { sys::GJC_STORE_OPERATOR as u32 } else { 0 };
    }

    pub fn get(&self, scope: &str, key: &str) -> Result<Option<Record>> {
        unless(Status::NotFound, make!(gjc_store_get(self.handle.0, c(scope)?.ptr(), c(key)?.ptr())).map(Record::given))
    }

    pub fn put(&self, scope: &str, key: &str, json: &str, expect: Expect, timeout: Option<Duration>) -> Result<Record> {
        let (store, scope, key, value) = (self.handle.0, c(scope)?, c(key)?, json.as_ptr().cast());
        make!(gjc_store_put(store, scope.ptr(), key.ptr(), value, json.len(), expect.code()?, self.flags, ms(timeout)))
            .map(Record::given)
    }

    /// Whether there was a record.
    pub fn erase(&self, scope: &str, key: &str, expect: Expect, timeout: Option<Duration>) -> Result<bool> {
        let (scope, key) = (c(scope)?, c(key)?);
        Ok(get!(0, gjc_store_erase(self.handle.0, scope.ptr(), key.ptr(), expect.code()?, self.flags, ms(timeout)))?
            > 0)
    }

    /// Makes all of a JSON list of changes or none, as [`sys::gjc_store_commit`] describes.
    pub fn commit(&self, scope: &str, changes: &str, timeout: Option<Duration>) -> Result<Json> {
        let (scope, text) = (c(scope)?, changes.as_ptr().cast());
        make!(gjc_store_commit(self.handle.0, scope.ptr(), text, changes.len(), self.flags, ms(timeout))).map(Json)
    }

    /// Gives the number erased.
    pub fn erase_scope(&self, scope: &str, timeout: Option<Duration>) -> Result<usize> {
        get!(0, gjc_store_erase_scope(self.handle.0, c(scope)?.ptr(), self.flags, ms(timeout)))
    }

    /// Gives the number moved.
    pub fn move_scope(&self, from: &str, to: &str, timeout: Option<Duration>) -> Result<usize> {
        get!(0, gjc_store_move_scope(self.handle.0, c(from)?.ptr(), c(to)?.ptr(), self.flags, ms(timeout)))
    }

    /// Makes a damaged key usable again, or all of a scope's.
    pub fn repair(&self, scope: &str, key: Option<&str>, timeout: Option<Duration>) -> Result<Report> {
        make!(gjc_store_repair(self.handle.0, c(scope)?.ptr(), optional(key)?.ptr(), self.flags, ms(timeout)))
            .map(report)
    }

    /// Watches one key, or a whole scope.
    pub fn watch(&self, scope: &str, key: Option<&str>, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_store_watch(self.handle.0, c(scope)?.ptr(), optional(key)?.ptr(), watch.handle.0, tag))
    }

    /// Locks and reads one key.
    pub fn begin(&self, scope: &str, key: &str, timeout: Option<Duration>) -> Result<Transaction> {
        let handle = make!(gjc_store_begin(self.handle.0, c(scope)?.ptr(), c(key)?.ptr(), ms(timeout)))?;
        Ok(Transaction { handle, flags: self.flags })
    }

    /// The same for several pairs of scope and key.
    pub fn begin_all(&self, keys: &[(&str, &str)], timeout: Option<Duration>) -> Result<Transaction> {
        let scopes = keys.iter().map(|(scope, _)| c(scope)).collect::<Result<Vec<_>>>()?;
        let keys = keys.iter().map(|(_, key)| c(key)).collect::<Result<Vec<_>>>()?;
        let (scopes, keys) = (pointers(&scopes), pointers(&keys));
        let handle =
            make!(gjc_store_begin_all(self.handle.0, scopes.as_ptr(), keys.as_ptr(), keys.len(), ms(timeout)))?;
        Ok(Transaction { handle, flags: self.flags })
    }

    pub fn list(&self, scope: &str) -> Result<Listing> {
        self.list_after(scope, None, false)
    }

    /// With `salvage`, a record that cannot be read fails nothing, and is named by `Listing::damaged`.
    pub fn list_after(&self, scope: &str, after_key: Option<&str>, salvage: bool) -> Result<Listing> {
        let flags = if salvage { sys::GJC_STORE_SALVAGE as u32 } else { 0 };
        let handle = make!(gjc_store_list_after(self.handle.0, c(scope)?.ptr(), optional(after_key)?.ptr(), flags))?;
        Ok(Listing { handle, next_offset: Some(0), page: Vec::new().into_iter(), damaged: Vec::new() })
    }

    /// {"scopes", "unnamed"?}
    pub fn scopes(&self) -> Result<Json> {
        make!(gjc_store_scopes(self.handle.0)).map(Json)
    }
}

/// Holds its keys' locks until the commit. Dropping it changes nothing.
#[derive(Debug)]
#[must_use]
pub struct Transaction {
    handle: Owned<sys::gjc_store_transaction>,
    flags: u32,
}

impl Transaction {
    /// Chooses the key that the other methods are about, by its index in `begin_all`. At first it is key 0.
    pub fn select(&mut self, index: usize) -> Result<&mut Self> {
        call!(gjc_store_transaction_select(self.handle.0, index)).and(Ok(self))
    }

    pub fn record(&self) -> Option<Record> {
        let record = read!(gjc_store_transaction_record(self.handle.0));
        (!record.is_null()).then(|| Record::lent(record))
    }

    pub fn put(&mut self, json: &str) -> Result<()> {
        call!(gjc_store_transaction_put(self.handle.0, json.as_ptr().cast(), json.len()))
    }

    pub fn erase(&mut self) -> Result<()> {
        call!(gjc_store_transaction_erase(self.handle.0))
    }

    /// Gives the selected key's record as the commit left it.
    pub fn commit(self) -> Result<Option<Record>> {
        call!(gjc_store_transaction_commit(self.handle.0, self.flags))?;
        Ok(self.record())
    }
}

/// A scope's records in the order of their keys, read a page at a time. It ends after an error.
#[derive(Debug)]
pub struct Listing {
    handle: Owned<sys::gjc_store_listing>,
    next_offset: Option<i64>,
    page: std::vec::IntoIter<Record>,
    damaged: Vec<Json>,
}

impl Listing {
    /// How many keys were found.
    pub fn total(&self) -> usize {
        read!(gjc_store_listing_count(self.handle.0))
    }

    /// A {"key", "path", "status", "message"} for each record that salvage has left out so far.
    pub fn damaged(&self) -> &[Json] {
        &self.damaged
    }

    fn read_page(&mut self, offset: i64) -> Result<()> {
        let page = make!(gjc_store_listing_page(self.handle.0, offset, 0))?;
        for item in Value::lent(read!(gjc_store_page_damaged(page.0))).items() {
            self.damaged.push(Json::parse(&item.to_json()?)?);
        }
        let record = |index| Record::lent(read!(gjc_store_page_record(page.0, index)));
        self.page = (0..read!(gjc_store_page_count(page.0))).map(record).collect::<Vec<_>>().into_iter();
        self.next_offset = Some(read!(gjc_store_page_next_offset(page.0))).filter(|offset| *offset >= 0);
        Ok(())
    }
}

impl Iterator for Listing {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.page.len() == 0 {
            let offset = self.next_offset.take()?;
            if let Err(error) = self.read_page(offset) {
                return Some(Err(error));
            }
        }
        self.page.next().map(Ok)
    }
}
