use crate::*;
use gjc::{Batch, Existing, FileFlags, FileIdentity, Root, Tree};
use std::io::Write;

#[test]
fn unlink_spares_a_successor() -> Result<()> {
    let scratch = Scratch::new();
    let path = scratch.at("a");
    gjc::publish(&path, "1")?;
    assert_eq!(status(gjc::publish(&path, "2")), Status::Exists);
    let first = FileIdentity::from_json(&FileIdentity::of(&path)?.to_json()?)?;
    gjc::replace(&path, "")?;
    assert_eq!(status(first.unlink(&path)), Status::Mismatch);
    let second = FileIdentity::of(&path)?;
    assert!(!second.matches(&first) && second.size() == 0 && second.sha256().unwrap().starts_with("e3b0c442"));
    second.detach(&path, "aside", FileFlags::NONE)?;
    assert_eq!(status(second.verify(&path)), Status::NotFound);
    second.restore(&path, "aside", FileFlags::NONE)?;
    second.unlink(&path)?;
    assert!(!path.exists());
    Ok(())
}

#[test]
fn a_root_confines_reads() -> Result<()> {
    let scratch = Scratch::new();
    let inside = scratch.write("root/a", "x\0y");
    scratch.write("outside", "secret");
    let root = Root::open(scratch.at("root"))?;
    let (data, identity) = root.read_identified("a", 3, FileFlags::NONE)?;
    assert_eq!(data, b"x\0y");
    identity.verify(inside)?;
    assert_eq!(status(root.read("a", 2, FileFlags::NONE)), Status::Limit);
    assert_eq!(status(root.read("../outside", 99, FileFlags::NONE)), Status::Refused);
    Ok(())
}

#[test]
fn a_tree_keeps_what_was_added() -> Result<()> {
    let scratch = Scratch::new();
    let old = scratch.write("tree/old", "1");
    let tree = Tree::from_json(&Tree::snapshot(scratch.at("tree"), FileFlags::NONE)?.to_json()?)?;
    let new = scratch.write("tree/new", "2");
    let report = tree.compare(scratch.at("tree"), FileFlags::NONE)?;
    assert!(report.iter().any(|entry| entry.outcome == "added" && entry.path.ends_with("new")));
    tree.remove(scratch.at("tree"), FileFlags::NONE)?;
    assert!(new.exists() && !old.exists());
    Ok(())
}

#[test]
fn a_batch_changes_all_or_nothing() -> Result<()> {
    let scratch = Scratch::new();
    let old = FileIdentity::of(scratch.write("old", "1"))?;
    let prepare = || -> Result<Batch> {
        let mut batch = Batch::begin(&scratch.0, ONCE, None)?;
        assert!(batch.recovered().is_none());
        batch.put("in/new", "2")?;
        write!(batch, "{}", 3).unwrap();
        batch.remove("old", Existing::Is(&old))?;
        Ok(batch)
    };
    drop(prepare()?);
    assert!(scratch.at("old").exists() && !scratch.at("in").exists());
    prepare()?.commit()?;
    assert!(!scratch.at("old").exists() && scratch.read("in/new") == "23");
    assert_eq!(
        status(Batch::begin(&scratch.0, ONCE, None)?.put_with("in/new", "", 0, Existing::Absent)),
        Status::Exists
    );

    let mut file = Batch::begin_file(scratch.at("one"), 0, FileFlags::NONE)?;
    file.write_all(b"whole").unwrap();
    assert!(!scratch.at("one").exists());
    file.commit()?;
    gjc::replace_from(scratch.at("in/new"), scratch.at("one"), FileFlags::NONE)?;
    assert_eq!(scratch.read("in/new"), "whole");
    Ok(())
}
