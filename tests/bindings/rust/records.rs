//! The store, claims and mailboxes.
use crate::*;
use gjc::{Claim, ClaimFlags, ClaimOutcome, Claims, Command, Expect, Mailbox, MailboxSettings, Restriction};
use gjc::{RuleChange, SendOptions, SpawnFlags, Store, Take, Watch};

#[test]
fn a_put_heeds_the_revision_and_restrictions() -> Result<()> {
    let (scratch, watch) = (Scratch::new(), Watch::new()?);
    let mut store = Store::open(&scratch.0)?;
    store.restrict("deny", Restriction::GrowOnly)?;
    store.watch("s", None, &watch, 2)?;
    assert_eq!(store.get("s", "k")?, None);
    let first = store.put("s", "k", r#"{"deny": [1]}"#, Expect::Absent, None)?;
    assert_eq!((watch.next(LONG)?, store.get("s", "k")?.as_ref()), (Some(2), Some(&first)));
    let error = store.put("s", "k", &first.value, Expect::Absent, None).unwrap_err();
    assert_eq!(
        (error.status, error.details().unwrap().member("rev").as_i64()),
        (Status::Conflict, Some(first.revision))
    );
    assert_eq!(status(store.put("s", "k", &first.value, Expect::Revision(-1), None)), Status::Invalid);
    assert_eq!(status(store.put("s", "k", r#"{"deny": []}"#, Expect::Any, None)), Status::Refused);
    store.set_operator(true);
    assert!(store.erase("s", "k", Expect::Revision(first.revision), None)?);
    assert!(!store.erase("s", "k", Expect::Any, None)?);
    Ok(())
}

#[test]
fn a_transaction_commits_all_keys_or_none() -> Result<()> {
    let scratch = Scratch::new();
    let store = Store::open(&scratch.0)?;
    store.begin("s", "a", ONCE)?.put("0")?;
    let mut both = store.begin_all(&[("s", "a"), ("t", "b")], ONCE)?;
    assert_eq!(both.record(), None);
    both.put("1")?;
    both.select(1)?.put("2")?;
    assert_eq!(status(store.begin("s", "a", ONCE)), Status::Timeout);
    assert_eq!(both.commit()?.unwrap().value, "2");
    assert_eq!(store.move_scope("s", "t", None)?, 1);
    assert_eq!(store.scopes()?.member("scopes").to_json()?, r#"["t"]"#);
    assert_eq!(store.erase_scope("t", None)?, 2);
    Ok(())
}

#[test]
fn a_listing_goes_past_one_page() -> Result<()> {
    let scratch = Scratch::new();
    let store = Store::open(&scratch.0)?;
    let keys: Vec<_> = (100..205).map(|number| number.to_string()).collect();
    let changes: Vec<_> = keys.iter().map(|key| format!(r#"{{"key": "{key}", "value": 0}}"#)).collect();
    store.commit("s", &format!("[{}]", changes.join(",")), None)?;
    assert_eq!(store.list("s")?.map(|record| Ok(record?.key)).collect::<Result<Vec<_>>>()?, keys);
    assert_eq!(store.list_after("s", Some("202"), true)?.count(), 2);
    Ok(())
}

#[test]
fn a_merge_does_not_undo_the_deletion_of_a_rule() -> Result<()> {
    let scratch = Scratch::new();
    let store = Store::open(&scratch.0)?;
    let set = store.rule_set("s", "k");
    let old = set.change(RuleChange::Add, "read", None)?;
    assert_eq!(old.member("rules").to_json()?, r#"["read"]"#);
    set.change(RuleChange::Delete, "read", None)?;
    set.drop_tombstones(Duration::ZERO, None)?;
    set.change(RuleChange::Merge, &old.value().to_json()?, None)?;
    assert_eq!(set.get()?.member("rules").to_json()?, "[]");
    Ok(())
}

#[test]
fn a_claim_is_handed_on_and_recovered() -> Result<()> {
    let (scratch, watch) = (Scratch::new(), Watch::new()?);
    let claims = Claims::open(&scratch.0)?;
    assert!(claims.get("tree")?.is_none());
    let mine = claims.take("tree", Take { payload: Some("[1]"), ..Take::default() }, None)?;
    assert_eq!(
        (mine.outcome, Claim::parse_token(&mine.token)?),
        (Some(ClaimOutcome::New), ("tree".into(), mine.generation))
    );

    let child = Command::new("sleep").arg("100").flags(SpawnFlags::ENDS_WITH_CALLER).spawn()?;
    let theirs = claims.transfer("tree", mine.generation, child.identity().as_deref(), ClaimFlags::NONE, None)?;
    assert_eq!((theirs.pid, theirs.payload.as_str()), (child.pid(), "[1]"));
    assert_eq!(status(claims.check("tree", mine.generation)), Status::Conflict);
    assert_eq!(status(claims.take("tree", Take::default(), None)), Status::Conflict);

    claims.watch(Some("tree"), &watch, 5)?;
    child.signal(9)?;
    assert_eq!(watch.next(LONG)?, Some(5));
    let again = claims.take("tree", Take { flags: ClaimFlags::WAIT, ..Take::default() }, LONG)?;
    assert_eq!((again.outcome, again.previous.unwrap().generation), (Some(ClaimOutcome::Recovered), theirs.generation));
    claims.release_with("tree", again.generation, Some("done"), ClaimFlags::NONE, None)?;
    assert!(claims.list(None, ClaimFlags::NONE)?.claims.is_empty());
    assert_eq!(claims.list(None, ClaimFlags::RELEASED)?.claims[0].release_reason.as_deref(), Some("done"));
    Ok(())
}

#[test]
fn a_child_gets_a_claims_passed_lock() -> Result<()> {
    let scratch = Scratch::new();
    let claims = Claims::open(&scratch.0)?;
    let flags = ClaimFlags::EXCLUSIVE | ClaimFlags::KERNEL_LOCK | ClaimFlags::PASS_LOCK;
    let claim = claims.take("tree", Take { flags, ..Take::default() }, None)?;
    let open = std::process::Command::new("ls").args(["-l", "/proc/self/fd/"]).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&open).contains(&format!("{}/", scratch.0.display())));
    claims.release("tree", claim.generation, None)
}

#[test]
fn an_unconfirmed_claim_is_protected_while_its_snapshot_lives() -> Result<()> {
    let scratch = Scratch::new();
    let claims = Claims::open(&scratch.0)?;
    let take = || claims.take("tree", Take { flags: ClaimFlags::UNCONFIRMED, ..Take::default() }, None);
    let first = take()?;
    assert_eq!(status(take()), Status::Conflict);
    drop(first);
    claims.confirm("tree", take()?.generation, None)?;
    assert!(!claims.get("tree")?.unwrap().flags.contains(ClaimFlags::UNCONFIRMED));
    Ok(())
}

#[test]
fn a_message_comes_back_until_it_is_acknowledged() -> Result<()> {
    let (scratch, watch) = (Scratch::new(), Watch::new()?);
    let mailbox = Mailbox::open(&scratch.0, "box")?;
    mailbox.configure(MailboxSettings { most_messages: 1, ..MailboxSettings::default() }, None)?;
    mailbox.watch(&watch, 6)?;
    let once = SendOptions { once_key: Some("key"), ..SendOptions::default() };
    assert_eq!([mailbox.send_with(b"a\0b", once, None)?, mailbox.send_with("again", once, None)?], [1, 1]);
    assert_eq!((watch.next(LONG)?, status(mailbox.send("too many", None))), (Some(6), Status::Limit));
    assert_eq!(Mailbox::list(&scratch.0)?.value().item(0).member("messages").as_i64(), Some(1));

    assert_eq!(mailbox.receive(ONCE)?.unwrap().deliveries(), 1);
    let mut message = mailbox.receive(ONCE)?.unwrap();
    assert_eq!((message.data(), message.sequence(), message.deliveries()), (&b"a\0b"[..], 1, 2));
    std::thread::spawn(move || message.acknowledge()).join().unwrap()?;
    assert!(mailbox.receive(ONCE)?.is_none());
    mailbox.retire(None)?;
    assert_eq!(status(mailbox.send("late", None)), Status::Refused);
    Ok(())
}
