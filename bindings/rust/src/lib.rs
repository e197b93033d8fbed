#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations)]

#[macro_use]
mod ffi;

mod base;
mod batch;
mod claim;
mod command;
mod error;
mod file;
mod lock;
mod mailbox;
mod process;
mod rules;
mod skills;
mod store;
mod system;
mod value;
mod watch;

pub use self::{base::*, batch::*, claim::*, command::*, error::*, file::*, lock::*, mailbox::*, process::*};
pub use self::{rules::*, skills::*, store::*, value::*, watch::*};
pub use gjc_sys as sys;
pub use system::Descriptor;
