use crate::error::unless;
use crate::ffi::{c, ms, optional, Owned};
use crate::{sys, Cancel, Json, Result, Status, Watch};
use std::{path::Path, ptr::null_mut, time::Duration};

frees!(sys::gjc_mailbox: gjc_mailbox_free, sys::gjc_message: gjc_message_free);

#[derive(Clone, Copy, Debug, Default)]
pub struct SendOptions<'a> {
    /// If this key was used lately, nothing is added, and the first message's number is given.
    pub once_key: Option<&'a str>,
    /// Fail unless a live receiver is attached.
    pub need_receiver: bool,
}

/// Settings for every process. A limit of 0 stays as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct MailboxSettings {
    pub most_messages: i64,
    pub most_bytes: i64,
    /// Use lock files, so that other machines can reach the mailbox through a shared mount.
    pub lock_files: bool,
}

/// A durable queue of messages.
#[derive(Debug)]
pub struct Mailbox {
    handle: Owned<sys::gjc_mailbox>,
}

impl Mailbox {
    pub fn open(directory: impl AsRef<Path>, name: &str) -> Result<Self> {
        Ok(Self { handle: make!(gjc_mailbox_open(c(directory.as_ref())?.ptr(), c(name)?.ptr()))? })
    }

    /// Describes the mailboxes in a directory, as [`sys::gjc_mailbox_list`] says.
    pub fn list(directory: impl AsRef<Path>) -> Result<Json> {
        make!(gjc_mailbox_list(c(directory.as_ref())?.ptr())).map(Json)
    }

    pub fn set_cancel(&mut self, cancel: Option<&Cancel>) {
        read!(gjc_mailbox_set_cancel(self.handle.0, Cancel::ptr(cancel)))
    }

    pub fn configure(&self, settings: MailboxSettings, timeout: Option<Duration>) -> Result<()> {
        let flags = if settings.lock_files { sys::GJC_MAILBOX_LOCK_FILES as u32 } else { 0 };
        call!(gjc_mailbox_configure(self.handle.0, settings.most_messages, settings.most_bytes, flags, ms(timeout)))
    }

    /// Gives the message's sequence number once it is on disk.
    pub fn send(&self, data: impl AsRef<[u8]>, timeout: Option<Duration>) -> Result<i64> {
        self.send_with(data, SendOptions::default(), timeout)
    }

    pub fn send_with(&self, data: impl AsRef<[u8]>, options: SendOptions, timeout: Option<Duration>) -> Result<i64> {
        let (data, key) = (data.as_ref(), optional(options.once_key)?);
        let flags = if options.need_receiver { sys::GJC_MAILBOX_NEED_RECEIVER as u32 } else { 0 };
        get!(0, gjc_mailbox_send(self.handle.0, data.as_ptr().cast(), data.len(), key.ptr(), flags, ms(timeout)))
    }

    /// The oldest message that no receiver holds, or `None` after the timeout.
    pub fn receive(&self, timeout: Option<Duration>) -> Result<Option<Message>> {
        unless(Status::Timeout, make!(gjc_mailbox_receive(self.handle.0, ms(timeout))).map(|handle| Message { handle }))
    }

    pub fn watch(&self, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_mailbox_watch(self.handle.0, watch.handle.0, tag))
    }

    /// Refuses all further sends, for good.
    pub fn retire(&self, timeout: Option<Duration>) -> Result<()> {
        call!(gjc_mailbox_retire(self.handle.0, ms(timeout)))
    }
}

/// A message that no other receiver gets meanwhile. Unless it is acknowledged, a drop puts it back.
#[derive(Debug)]
#[must_use]
pub struct Message {
    handle: Owned<sys::gjc_message>,
}

impl Message {
    pub fn data(&self) -> &[u8] {
        let mut size = 0;
        let data = read!(gjc_message_read(self.handle.0, &mut size, null_mut(), null_mut()));
        unsafe { std::slice::from_raw_parts(data.cast(), size) }
    }

    pub fn sequence(&self) -> i64 {
        let mut sequence = 0;
        read!(gjc_message_read(self.handle.0, null_mut(), &mut sequence, null_mut()));
        sequence
    }

    /// How often it has been delivered, including this time.
    pub fn deliveries(&self) -> i64 {
        let mut deliveries = 0;
        read!(gjc_message_read(self.handle.0, null_mut(), null_mut(), &mut deliveries));
        deliveries
    }

    /// Removes the message from its mailbox. After a failure it may be repeated.
    pub fn acknowledge(&mut self) -> Result<()> {
        call!(gjc_message_acknowledge(self.handle.0))
    }
}
