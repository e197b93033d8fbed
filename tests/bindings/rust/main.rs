//! The crate's behaviour. tests/bindings/run runs it.
mod files;
mod locks;
mod processes;
mod records;
mod skills;

use gjc::{Result, Status};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const ONCE: Option<Duration> = Some(Duration::ZERO);
const LONG: Option<Duration> = Some(Duration::from_secs(60));

struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let name = format!("gjc-rust-{}-{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        let path = std::env::temp_dir().canonicalize().unwrap().join(name);
        std::fs::create_dir(&path).unwrap();
        Self(path)
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn write(&self, name: &str, content: &str) -> PathBuf {
        std::fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        std::fs::write(self.at(name), content).unwrap();
        self.at(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.at(name)).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).unwrap();
    }
}

fn status<T: std::fmt::Debug>(result: Result<T>) -> Status {
    result.unwrap_err().status
}

#[test]
fn the_crate_has_the_version_of_the_library() {
    assert_eq!(gjc::version(), gjc::sys::GJC_VERSION);
    assert_eq!(gjc::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn every_status_has_a_variant() {
    let name = |code| unsafe { std::ffi::CStr::from_ptr(gjc::sys::gjc_status_name(code)) }.to_str().unwrap();
    let known: Vec<_> = (1..).take_while(|code| name(*code) != "unknown").collect();
    assert!(known.len() > 20);
    for code in known {
        assert_eq!(Status::from(code), name(code));
    }
}

#[test]
fn an_error_crosses_threads_and_becomes_an_io_error() {
    let scratch = Scratch::new();
    let error = gjc::FileIdentity::of(scratch.at("missing")).unwrap_err();
    assert_eq!(error.path, Some(scratch.at("missing")));
    let _: Box<dyn std::error::Error + Send + Sync> = Box::new(error.clone());
    assert_eq!(std::io::Error::from(error).kind(), std::io::ErrorKind::NotFound);
    assert_eq!(status(gjc::Lock::open("a\0b")), Status::Invalid);
}

#[test]
fn values() -> Result<()> {
    let json = gjc::Json::parse(r#"{"a": [0, 1, "2", "x", true, null], "path": "a\u0000ff"}"#)?;
    let items = json.member("a");
    assert_eq!(
        items.items().map(|item| item.as_i64()).collect::<Vec<_>>(),
        [Some(0), Some(1), Some(2), None, None, None]
    );
    assert_eq!((items.item(3).as_str(), items.item(4).as_bool()), (Some("x"), Some(true)));
    assert!(items.item(5).is_null() && !items.item(6).member("deeper").exists());
    assert_eq!(std::os::unix::ffi::OsStrExt::as_bytes(json.member("path").to_path()?.as_os_str()), b"a\xff");
    assert_eq!(status(gjc::Json::parse("")), Status::Invalid);
    Ok(())
}
