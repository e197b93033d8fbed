use crate::*;
use gjc::{observe, Command, Exit, Liveness, Observation, Process, ProcessTable, SpawnFlags, StopFlags, Watch};
use std::os::unix::io::AsFd;

#[test]
fn observation() -> Result<()> {
    let identity = Process::open(std::process::id().into())?.identity().unwrap();
    assert_eq!(gjc::check(&identity)?.liveness, Liveness::Alive);
    assert_eq!(observe(std::process::id().into())?, Observation::Present { identity });
    assert_eq!(observe(i32::MAX.into())?, Observation::Absent);
    assert_eq!(observe(0)?, Observation::Unknown { reason: "invalid_pid".into() });
    Ok(())
}

#[test]
fn a_child_gets_its_arguments_variables_directory_and_descriptors() -> Result<()> {
    let scratch = Scratch::new();
    let output = std::fs::File::create(scratch.at("output")).unwrap();
    let child = Command::new("sh")
        .args(["-c", r#"echo "$0 $A ${HOME-none} $(pwd)"; exit 3"#, "two words"])
        .env("A", "b")
        .env_remove("HOME")
        .current_dir(&scratch.0)
        .fd(1, Some(output.as_fd()))
        .flags(SpawnFlags::HELD)
        .spawn()?;
    assert_eq!(status(child.wait(ONCE)), Status::Timeout);
    child.release()?;
    child.wait(LONG)?;
    assert_eq!(child.exit_status()?, Exit::Code(3));
    assert_eq!(scratch.read("output"), format!("two words b none {}\n", scratch.0.display()));
    assert_eq!(status(Command::new("/no/such/program").spawn()), Status::NotFound);
    Ok(())
}

#[test]
fn a_group_is_listed_watched_and_stopped() -> Result<()> {
    let child = Command::new("sleep").arg("100").flags(SpawnFlags::ENDS_WITH_CALLER).spawn()?;
    assert_eq!(child.members()?.entries().map(|entry| entry.pid).collect::<Vec<_>>(), [child.pid()]);
    assert!(ProcessTable::ancestors(child.pid())?.entries().any(|entry| entry.pid == i64::from(std::process::id())));
    let watch = Watch::new()?;
    child.watch(&watch, 1)?;
    assert_eq!(gjc::stop(&[&child], StopFlags::NONE, LONG, LONG)?[0].outcome, "terminated");
    assert_eq!(watch.next(LONG)?, Some(1));
    assert_eq!((child.verdict().liveness, child.exit_status()?), (Liveness::Exited, Exit::Signal(15)));
    assert!(!child.signal(9)?);
    Ok(())
}

#[test]
fn inspection() -> Result<()> {
    let info = Process::open(std::process::id().into())?.inspect()?;
    assert_eq!(info.arguments, std::env::args_os().collect::<Vec<_>>());
    assert_eq!(info.executable, std::env::current_exe().ok());
    Ok(())
}
