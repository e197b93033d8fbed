//! Links libgjc statically: the one installed in `GJC_PREFIX`, or else one that is built from this repository.
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn run(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("gjc-sys needs {program:?}: {error}"));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{text}");
    text
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo did not set {name}"))
}

fn build_from_source() -> PathBuf {
    assert!(
        variable("HOST") == variable("TARGET") || env::var_os("CMAKE_TOOLCHAIN_FILE").is_some(),
        "to build for another target, set GJC_PREFIX to a libgjc for it, or CMAKE_TOOLCHAIN_FILE"
    );
    let source = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../../..");
    for part in ["CMakeLists.txt", "cmake", "include", "lib"] {
        println!("cargo:rerun-if-changed={}", source.join(part).display());
    }
    let out = PathBuf::from(variable("OUT_DIR"));
    let (build, prefix) = (out.join("build"), out.join("prefix"));
    let options = ["-DBUILD_TESTING=OFF", "-DGJC_BUILD_EXAMPLES=OFF", "-DCMAKE_INSTALL_LIBDIR=lib"];
    run(Command::new("cmake").arg("-S").arg(source).arg("-B").arg(&build).args(options));
    run(Command::new("cmake").arg("--build").arg(&build).args(["--parallel", &variable("NUM_JOBS")]));
    run(Command::new("cmake").arg("--install").arg(&build).arg("--prefix").arg(&prefix));
    prefix
}

/// pkg-config escapes its words as if for a shell.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut letters) = (Vec::new(), String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => word.extend(letters.next()),
            ' ' | '\r' | '\n' => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    words
}

fn main() {
    println!("cargo:rerun-if-env-changed=GJC_PREFIX");
    let prefix = env::var_os("GJC_PREFIX").map_or_else(build_from_source, PathBuf::from);
    let directory = ["lib", "lib64"].iter().map(|name| prefix.join(name)).find(|path| path.join("libgjc.a").exists());
    let directory = directory.unwrap_or_else(|| panic!("{} has no lib/libgjc.a", prefix.display()));
    if env::var_os("GJC_PREFIX").is_some() {
        println!("cargo:rerun-if-changed={}", directory.join("libgjc.a").display());
    }
    println!("cargo:rustc-link-search=native={}", directory.display());
    println!("cargo:rustc-link-lib=static=gjc");

    // What libgjc itself needs stays shared, so the dependencies' own dependencies are not asked for.
    let module = directory.join("pkgconfig/gjc.pc");
    let text = std::fs::read_to_string(&module).unwrap_or_else(|error| panic!("{}: {error}", module.display()));
    let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("").trim();
    let mut flags = field("Libs.private:").to_owned() + "\n";
    if !field("Requires.private:").is_empty() {
        flags += &run(Command::new("pkg-config").args(["--libs", field("Requires.private:")]));
    }
    for word in words(&flags) {
        if let Some(path) = word.strip_prefix("-L") {
            println!("cargo:rustc-link-search=native={path}");
        } else if let Some(name) = word.strip_prefix("-l") {
            println!("cargo:rustc-link-lib={name}");
        }
    }
}
