use crate::base::report;
use crate::ffi::{c, copy, ms, Owned};
use crate::{sys, Cancel, Report, Result, Watch};
use std::ffi::{OsStr, OsString};
use std::os::raw::c_char;
use std::{path::PathBuf, ptr::null, time::Duration};

frees!(sys::gjc_observation: gjc_observation_free, sys::gjc_process: gjc_process_free);
frees!(sys::gjc_process_info: gjc_process_info_free, sys::gjc_process_table: gjc_process_table_free);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    /// The identity names this one process for ever. Store it, and any process can `check` it later.
    Present {
        identity: String,
    },
    Absent,
    Unknown {
        reason: String,
    },
}

/// Looks at whatever has `pid` now.
pub fn observe(pid: i64) -> Result<Observation> {
    let seen = make!(gjc_process_observe(pid))?;
    Ok(match read!(gjc_observation_status(seen.0)) {
        sys::GJC_OBSERVED_PRESENT => Observation::Present { identity: text!(gjc_observation_identity(seen.0)) },
        sys::GJC_OBSERVED_ABSENT => Observation::Absent,
        _ => Observation::Unknown { reason: text!(gjc_observation_reason(seen.0)) },
    })
}

codes! {
    Liveness {
        Uncertain = GJC_PROCESS_UNCERTAIN,
        Alive = GJC_PROCESS_ALIVE,
        Exited = GJC_PROCESS_EXITED,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub liveness: Liveness,
    /// A code such as "pid_reused".
    pub reason: String,
}

impl Verdict {
    pub(crate) fn from_call(judge: impl FnOnce(*mut *const c_char) -> i32) -> Self {
        let mut reason = null();
        Self { liveness: judge(&mut reason).into(), reason: unsafe { copy(reason) } }
    }
}

/// Judges a stored identity.
pub fn check(identity: &str) -> Result<Verdict> {
    let mut code = 0;
    let reason = get!(null(), gjc_process_check(c(identity)?.ptr(), &mut code))?;
    Ok(Verdict { liveness: code.into(), reason: unsafe { copy(reason) } })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

flags! {
    StopFlags {
        TREE = GJC_STOP_TREE,
        NO_WAIT = GJC_STOP_NO_WAIT,
    }
}

/// What a process runs, where and as whom.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProcessInfo {
    pub arguments: Vec<OsString>,
    pub executable: Option<PathBuf>,
    pub directory: Option<PathBuf>,
    pub user: Option<u32>,
}

/// One process, and never a later one with its pid. Dropping it signals nothing.
#[derive(Debug)]
pub struct Process {
    pub(crate) handle: Owned<sys::gjc_process>,
}

impl Process {
    pub fn open(pid: i64) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_open(pid))? })
    }

    pub fn open_identity(identity: &str) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_open_identity(c(identity)?.ptr()))? })
    }

    /// The nearest ancestor of `pid` that runs `program`.
    pub fn find_ancestor(pid: i64, program: impl AsRef<OsStr>) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_find_ancestor(pid, c(program)?.ptr()))? })
    }

    pub fn pid(&self) -> i64 {
        read!(gjc_process_pid(self.handle.0))
    }

    pub fn identity(&self) -> Option<String> {
        text!(gjc_process_identity(self.handle.0))
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::from_call(|reason| read!(gjc_process_verdict(self.handle.0, reason)))
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_process_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    /// False if the process had exited, and nothing was sent.
    pub fn signal(&self, number: i32) -> Result<bool> {
        Ok(get!(0, gjc_process_signal(self.handle.0, number))? != sys::GJC_SIGNAL_GONE)
    }

    pub fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        call!(gjc_process_wait(self.handle.0, ms(timeout)))
    }

    /// How a spawned child ended. It fails with `State` while the child runs.
    pub fn exit_status(&self) -> Result<Exit> {
        let mut code = 0;
        let signal = get!(0, gjc_process_exit_status(self.handle.0, &mut code))?;
        Ok(if signal == 0 { Exit::Code(code) } else { Exit::Signal(signal) })
    }

    /// Lets a child that was spawned with `SpawnFlags::HELD` run its program.
    pub fn release(&self) -> Result<()> {
        call!(gjc_process_release(self.handle.0))
    }

    pub fn watch(&self, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_process_watch(self.handle.0, watch.handle.0, tag))
    }

    /// The processes in a contained group.
    pub fn members(&self) -> Result<ProcessTable> {
        Ok(ProcessTable { handle: make!(gjc_process_members(self.handle.0))? })
    }

    pub fn inspect(&self) -> Result<ProcessInfo> {
        let info = make!(gjc_process_inspect(self.handle.0))?;
        let count = read!(gjc_process_info_argument_count(info.0));
        Ok(ProcessInfo {
            arguments: (0..count).map(|index| text!(gjc_process_info_argument(info.0, index))).collect(),
            executable: text!(gjc_process_info_executable(info.0)),
            directory: text!(gjc_process_info_directory(info.0)),
            user: read!(gjc_process_info_user(info.0)).try_into().ok(),
        })
    }
}

/// Sends SIGTERM, waits for up to `grace`, sends SIGKILL, and waits for up to `timeout`.
pub fn stop(
    processes: &[&Process],
    flags: StopFlags,
    grace: Option<Duration>,
    timeout: Option<Duration>,
) -> Result<Report> {
    let handles: Vec<_> = processes.iter().map(|process| process.handle.0).collect();
    make!(gjc_process_stop(handles.as_ptr(), handles.len(), flags.0, ms(grace), ms(timeout))).map(report)
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessEntry {
    pub pid: i64,
    pub parent: i64,
    pub name: OsString,
}

/// A snapshot of processes.
#[derive(Debug)]
pub struct ProcessTable {
    handle: Owned<sys::gjc_process_table>,
}

impl ProcessTable {
    pub fn read() -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_table_read())? })
    }

    pub fn ancestors(pid: i64) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_ancestors(pid))? })
    }

    pub fn children(&self, pid: i64) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_table_children(self.handle.0, pid))? })
    }

    pub fn descendants(&self, pid: i64) -> Result<Self> {
        Ok(Self { handle: make!(gjc_process_table_descendants(self.handle.0, pid))? })
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = ProcessEntry> + '_ {
        (0..read!(gjc_process_table_count(self.handle.0))).map(|index| ProcessEntry {
            pid: read!(gjc_process_table_pid(self.handle.0, index)),
            parent: read!(gjc_process_table_parent(self.handle.0, index)),
            name: text!(gjc_process_table_name(self.handle.0, index)),
        })
    }

    /// The identity of the entry at `index`.
    pub fn identity(&self, index: usize) -> Result<String> {
        Ok(make!(gjc_process_table_identity(self.handle.0, index))?.into())
    }

    /// Why processes may be missing, or `None` if the table is complete.
    pub fn reason(&self) -> Option<String> {
        text!(gjc_process_table_reason(self.handle.0))
    }
}
