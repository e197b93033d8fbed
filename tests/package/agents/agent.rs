//! drive.py says what an agent does.
use gjc::{Expect, Lock, Mailbox, Result, SendOptions, Status, Store};
use std::{fs::File, io::Write, time::Duration};

fn note(event: &str, detail: impl std::fmt::Display) {
    let line = format!("{event} {} {detail}\n", std::process::id());
    File::options().append(true).open("log").unwrap().write_all(line.as_bytes()).unwrap();
}

fn add_one(store: &Store) -> Result<u64> {
    let mut pause = Duration::from_millis(5);
    loop {
        let record = store.get("test", "count")?.unwrap();
        std::thread::sleep(std::mem::take(&mut pause));
        let next = record.value.parse::<u64>().unwrap() + 1;
        match store.put("test", "count", &next.to_string(), Expect::Revision(record.revision), None) {
            Err(error) if error.status == Status::Conflict => {}
            other => return other.map(|_| next),
        }
    }
}

fn main() -> Result<()> {
    let (mut lock, store) = (Lock::open("a.lock")?, Store::open("store")?);
    let (jobs, results) = (Mailbox::open("mail", "jobs")?, Mailbox::open("mail", "results")?);
    loop {
        let mut message = match jobs.receive(None) {
            Err(error) if error.status == Status::Refused => return Ok(()),
            other => other?.unwrap(),
        };
        let guard = lock.acquire(None)?;
        note("enter", u8::from(guard.recovered()));
        std::thread::sleep(Duration::from_millis(2));
        note("leave", "");
        guard.release()?;
        note("count", add_one(&store)?);
        let once = SendOptions { once_key: std::str::from_utf8(message.data()).ok(), ..SendOptions::default() };
        results.send_with(message.data(), once, None)?;
        message.acknowledge()?;
        note("done", "");
    }
}
