use crate::ffi::{c, optional, pointers};
use crate::{sys, system, Descriptor, Process, Result};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

frees!(sys::gjc_spawn_options: gjc_spawn_options_free);

flags! {
    SpawnFlags {
        NAMED_VARIABLES_ONLY = GJC_SPAWN_NAMED_VARIABLES_ONLY,
        NEW_SESSION = GJC_SPAWN_NEW_SESSION,
        NEEDS_IDENTITY = GJC_SPAWN_NEEDS_IDENTITY,
        CONTAINED = GJC_SPAWN_CONTAINED,
        ENDS_WITH_CALLER = GJC_SPAWN_ENDS_WITH_CALLER,
        HELD = GJC_SPAWN_HELD,
    }
}

#[derive(Clone, Debug)]
enum Variable {
    Set(OsString),
    Remove,
    Keep,
}

/// A program to start, in the manner of `std::process::Command`.
#[derive(Clone, Debug, Default)]
pub struct Command<'a> {
    arguments: Vec<OsString>,
    program: Option<PathBuf>,
    directory: Option<PathBuf>,
    variables: Vec<(OsString, Variable)>,
    fds: Vec<(i32, Option<Descriptor<'a>>)>,
    flags: SpawnFlags,
}

impl<'a> Command<'a> {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { arguments: vec![program.as_ref().into()], ..Self::default() }
    }

    pub fn arg(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.args([argument])
    }

    pub fn args(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    /// Runs this program under the name that `new` was given.
    pub fn program(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.program = Some(path.as_ref().into());
        self
    }

    pub fn current_dir(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.directory = Some(path.as_ref().into());
        self
    }

    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.variable(name.as_ref(), Variable::Set(value.as_ref().into()))
    }

    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.variable(name.as_ref(), Variable::Remove)
    }

    /// Passes on one of our variables in spite of `SpawnFlags::NAMED_VARIABLES_ONLY`.
    pub fn env_keep(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.variable(name.as_ref(), Variable::Keep)
    }

    fn variable(&mut self, name: &OsStr, variable: Variable) -> &mut Self {
        self.variables.push((name.into(), variable));
        self
    }

    /// Gives the child `fd`, or /dev/null for `None`, under the number `child_fd`.
    pub fn fd(&mut self, child_fd: i32, fd: Option<Descriptor<'a>>) -> &mut Self {
        self.fds.push((child_fd, fd));
        self
    }

    /// Adds to the flags.
    pub fn flags(&mut self, flags: SpawnFlags) -> &mut Self {
        self.flags = self.flags | flags;
        self
    }

    pub fn spawn(&self) -> Result<Process> {
        let options = make!(gjc_spawn_options_new())?;
        call!(gjc_spawn_options_set_flags(options.0, self.flags.0))?;
        call!(gjc_spawn_options_set_program(options.0, optional(self.program.as_ref())?.ptr()))?;
        call!(gjc_spawn_options_set_directory(options.0, optional(self.directory.as_ref())?.ptr()))?;
        for (name, variable) in &self.variables {
            let name = c(name)?;
            match variable {
                Variable::Set(value) => call!(gjc_spawn_options_set_variable(options.0, name.ptr(), c(value)?.ptr())),
                Variable::Remove => call!(gjc_spawn_options_set_variable(options.0, name.ptr(), std::ptr::null())),
                Variable::Keep => call!(gjc_spawn_options_keep_variable(options.0, name.ptr())),
            }?;
        }
        for (child_fd, fd) in &self.fds {
            call!(gjc_spawn_options_set_fd(options.0, *child_fd, fd.map_or(-1, system::number)))?;
        }
        let arguments = self.arguments.iter().map(c).collect::<Result<Vec<_>>>()?;
        let mut list = pointers(&arguments);
        list.push(std::ptr::null());
        Ok(Process { handle: make!(gjc_process_spawn(list.as_ptr(), options.0))? })
    }
}
