use crate::base::report;
use crate::error::unless;
use crate::ffi::{c, ms, optional, Owned};
use crate::{sys, Cancel, Json, Report, Result, Status, Verdict, Watch};
use std::time::{Duration, SystemTime};
use std::{path::Path, ptr::null};

frees!(sys::gjc_claims: gjc_claims_free, sys::gjc_claim: gjc_claim_free, sys::gjc_claim_list: gjc_claim_list_free);

flags! {
    /// Each C function's documentation says which of these it takes.
    ClaimFlags {
        UNCONFIRMED = GJC_CLAIM_UNCONFIRMED,
        KERNEL_LOCK = GJC_CLAIM_KERNEL_LOCK,
        RELEASED = GJC_CLAIM_RELEASED,
        FORCED = GJC_CLAIM_FORCED,
        SALVAGE = GJC_CLAIM_SALVAGE,
        WAIT = GJC_CLAIM_WAIT,
        EXCLUSIVE = GJC_CLAIM_EXCLUSIVE,
        PASS_LOCK = GJC_CLAIM_PASS_LOCK,
    }
}

codes! {
    /// How a take or transfer came by the name.
    ClaimOutcome {
        Recovered = GJC_CLAIM_RECOVERED,
        New = GJC_CLAIM_NEW,
        Resumed = GJC_CLAIM_RESUMED,
        Transferred = GJC_CLAIM_TRANSFERRED,
    }
}

/// A snapshot of a claim. Dropping it releases nothing. Keep that of an unconfirmed take while you make its resource.
#[derive(Debug)]
pub struct Claim {
    pub name: String,
    pub generation: i64,
    pub flags: ClaimFlags,
    /// The owner's identity.
    pub owner: String,
    pub pid: i64,
    pub verdict: Verdict,
    /// JSON text.
    pub payload: String,
    pub heartbeat: SystemTime,
    pub release_reason: Option<String>,
    /// Name and generation as one word, for `parse_token`.
    pub token: String,
    /// Set by a take or transfer.
    pub outcome: Option<ClaimOutcome>,
    /// The generation that this one replaced, whose resource may need cleaning up.
    pub previous: Option<Box<Claim>>,
    _handle: Owned<sys::gjc_claim>,
}

// SAFETY: the handle is only ever freed.
unsafe impl Sync for Claim {}

impl Claim {
    fn lent(claim: *const sys::gjc_claim) -> Self {
        let previous = read!(gjc_claim_previous(claim));
        let heartbeat_ms = read!(gjc_claim_heartbeat_ms(claim)).try_into().unwrap_or(0);
        Self {
            name: text!(gjc_claim_name(claim)),
            generation: read!(gjc_claim_generation(claim)),
            flags: ClaimFlags(read!(gjc_claim_flags(claim))),
            owner: text!(gjc_claim_owner(claim)),
            pid: read!(gjc_claim_pid(claim)),
            verdict: Verdict::from_call(|reason| read!(gjc_claim_verdict(claim, reason))),
            payload: text!(gjc_claim_payload(claim)),
            heartbeat: SystemTime::UNIX_EPOCH + Duration::from_millis(heartbeat_ms),
            release_reason: text!(gjc_claim_release_reason(claim)),
            token: text!(gjc_claim_token(claim)),
            outcome: Some(read!(gjc_claim_outcome(claim))).filter(|code| *code != 0).map(ClaimOutcome::from),
            previous: (!previous.is_null()).then(|| Box::new(Self::lent(previous))),
            _handle: Owned::null(),
        }
    }

    fn given(claim: Owned<sys::gjc_claim>) -> Self {
        let snapshot = Self::lent(claim.0);
        Self { _handle: claim, ..snapshot }
    }

    /// The name and generation in a token.
    pub fn parse_token(token: &str) -> Result<(String, i64)> {
        let mut name = Owned::null();
        let generation = get!(0, gjc_claim_parse_token(c(token)?.ptr(), &mut name.0))?;
        Ok((name.into(), generation))
    }
}

/// The choices of a take. The default is a plain claim for this process.
#[derive(Clone, Copy, Debug, Default)]
pub struct Take<'a> {
    /// Another process's identity.
    pub owner: Option<&'a str>,
    /// JSON text.
    pub payload: Option<&'a str>,
    pub flags: ClaimFlags,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct ClaimList {
    pub claims: Vec<Claim>,
    /// With `ClaimFlags::SALVAGE`, the whole list as JSON, whose "damaged" names what could not be read.
    pub salvage: Option<Json>,
}

/// Names that one process each owns. A claim is on disk, and outlives this handle.
#[derive(Debug)]
pub struct Claims {
    handle: Owned<sys::gjc_claims>,
}

impl Claims {
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { handle: make!(gjc_claims_open(c(directory.as_ref())?.ptr()))? })
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_claims_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    /// Fails with `Conflict` while another owner lives, unless the flags have `WAIT`.
    pub fn take(&self, name: &str, take: Take, timeout: Option<Duration>) -> Result<Claim> {
        let (name, owner) = (c(name)?, optional(take.owner)?);
        let (payload, size) = take.payload.map_or((null(), 0), |json| (json.as_ptr().cast(), json.len()));
        make!(gjc_claims_take(self.handle.0, name.ptr(), owner.ptr(), payload, size, take.flags.0, ms(timeout)))
            .map(Claim::given)
    }

    /// Hands a claim to another identity, or to this process. The name is never free in between.
    pub fn transfer(
        &self,
        name: &str,
        generation: i64,
        owner: Option<&str>,
        flags: ClaimFlags,
        timeout: Option<Duration>,
    ) -> Result<Claim> {
        let (name, owner) = (c(name)?, optional(owner)?);
        make!(gjc_claims_transfer(self.handle.0, name.ptr(), generation, owner.ptr(), flags.0, ms(timeout)))
            .map(Claim::given)
    }

    /// A name's claim, a released one too.
    pub fn get(&self, name: &str) -> Result<Option<Claim>> {
        unless(Status::NotFound, make!(gjc_claims_get(self.handle.0, c(name)?.ptr())).map(Claim::given))
    }

    /// Fails with `Conflict` unless this generation holds the name and its owner is not proven gone.
    pub fn check(&self, name: &str, generation: i64) -> Result<Claim> {
        make!(gjc_claims_check(self.handle.0, c(name)?.ptr(), generation)).map(Claim::given)
    }

    pub fn confirm(&self, name: &str, generation: i64, timeout: Option<Duration>) -> Result<()> {
        call!(gjc_claims_confirm(self.handle.0, c(name)?.ptr(), generation, ms(timeout)))
    }

    pub fn update(&self, name: &str, generation: i64, payload: &str, timeout: Option<Duration>) -> Result<()> {
        let json = payload.as_ptr().cast();
        call!(gjc_claims_update(self.handle.0, c(name)?.ptr(), generation, json, payload.len(), ms(timeout)))
    }

    pub fn heartbeat(&self, name: &str, generation: i64, timeout: Option<Duration>) -> Result<()> {
        call!(gjc_claims_heartbeat(self.handle.0, c(name)?.ptr(), generation, ms(timeout)))
    }

    pub fn release(&self, name: &str, generation: i64, timeout: Option<Duration>) -> Result<()> {
        self.release_with(name, generation, None, ClaimFlags::NONE, timeout)
    }

    pub fn release_with(
        &self,
        name: &str,
        generation: i64,
        reason: Option<&str>,
        flags: ClaimFlags,
        timeout: Option<Duration>,
    ) -> Result<()> {
        let (name, reason) = (c(name)?, optional(reason)?);
        call!(gjc_claims_release(self.handle.0, name.ptr(), generation, reason.ptr(), flags.0, ms(timeout)))
    }

    /// The claims of one identity, or everyone's.
    pub fn list(&self, owner: Option<&str>, flags: ClaimFlags) -> Result<ClaimList> {
        let list = make!(gjc_claims_list(self.handle.0, optional(owner)?.ptr(), flags.0))?;
        let claim = |index| Claim::lent(read!(gjc_claim_list_claim(list.0, index)));
        let as_json = || Json::parse(&make!(gjc_claim_list_to_json(list.0))?.into::<String>());
        Ok(ClaimList {
            claims: (0..read!(gjc_claim_list_count(list.0))).map(claim).collect(),
            salvage: flags.contains(ClaimFlags::SALVAGE).then(as_json).transpose()?,
        })
    }

    /// The claim of the nearest ancestor of `pid`, or for 0 of this process, whose name starts with `prefix`.
    pub fn find_inherited(&self, pid: i64, prefix: Option<&str>) -> Result<Option<Claim>> {
        let found = make!(gjc_claims_find_inherited(self.handle.0, pid, optional(prefix)?.ptr()));
        unless(Status::NotFound, found.map(Claim::given))
    }

    /// Releases each claim whose owner is proven gone.
    pub fn sweep(&self, flags: ClaimFlags, timeout: Option<Duration>) -> Result<Report> {
        make!(gjc_claims_sweep(self.handle.0, flags.0, ms(timeout))).map(report)
    }

    pub fn repair(&self, name: Option<&str>, timeout: Option<Duration>) -> Result<Report> {
        make!(gjc_claims_repair(self.handle.0, optional(name)?.ptr(), ms(timeout))).map(report)
    }

    /// Watches one name, or all.
    pub fn watch(&self, name: Option<&str>, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_claims_watch(self.handle.0, optional(name)?.ptr(), watch.handle.0, tag))
    }
}
