// Made by bindings/generate from include/gjc. Do not edit.
//! Every constant, type and function of libgjc's C interface. The crate `gjc` has the safe types.
#![allow(non_camel_case_types)]

use std::marker::{PhantomData, PhantomPinned};
use std::os::raw::{c_char, c_void};

pub type gjc_status = i32;
type Opaque = PhantomData<(*mut u8, PhantomPinned)>;

#[rustfmt::skip]
pub mod base;
pub use base::*;
#[rustfmt::skip]
pub mod batch;
pub use batch::*;
#[rustfmt::skip]
pub mod claim;
pub use claim::*;
#[rustfmt::skip]
pub mod file;
pub use file::*;
#[rustfmt::skip]
pub mod lock;
pub use lock::*;
#[rustfmt::skip]
pub mod mailbox;
pub use mailbox::*;
#[rustfmt::skip]
pub mod owner;
pub use owner::*;
#[rustfmt::skip]
pub mod paths;
pub use paths::*;
#[rustfmt::skip]
pub mod probe;
pub use probe::*;
#[rustfmt::skip]
pub mod process;
pub use process::*;
#[rustfmt::skip]
pub mod receipt;
pub use receipt::*;
#[rustfmt::skip]
pub mod registry;
pub use registry::*;
#[rustfmt::skip]
pub mod rules;
pub use rules::*;
#[rustfmt::skip]
pub mod sessions;
pub use sessions::*;
#[rustfmt::skip]
pub mod skills;
pub use skills::*;
#[rustfmt::skip]
pub mod store;
pub use store::*;
#[rustfmt::skip]
pub mod value;
pub use value::*;
#[rustfmt::skip]
pub mod watch;
pub use watch::*;
