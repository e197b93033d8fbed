use std::process::Command;

fn main() {
    let found = Command::new("pkg-config").args(["--variable=libdir", "gjc"]).output().expect("pkg-config is needed");
    assert!(found.status.success(), "pkg-config does not find gjc");
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
    // pkg-config escapes a path as if for a shell.
    println!("cargo:rustc-link-search=native={}", String::from_utf8_lossy(&found.stdout).trim().replace('\\', ""));
    println!("cargo:rustc-link-lib=gjc");
}
