//! Builds the web app into `OUT_DIR`, so that `cargo install` alone gives a whole product.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: [&str; 7] =
    ["index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.ts", "public", "src"];

fn main() {
    println!("cargo:rerun-if-changed=../migrations");
    let build = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("web");
    fs::create_dir_all(build.join("dist")).expect("a writable OUT_DIR");
    // Clippy makes no binary.
    println!("cargo:rerun-if-env-changed=CLIPPY_ARGS");
    if env::var_os("CLIPPY_ARGS").is_some() {
        return;
    }
    for name in SOURCES {
        println!("cargo:rerun-if-changed=web/{name}");
        let _ = fs::remove_dir_all(build.join(name));
        run(Command::new("cp").arg("-R").arg(Path::new("web").join(name)).arg(&build));
    }
    let installed = build.join("node_modules/.installed-lock.json");
    let lock = fs::read("web/package-lock.json").expect("a lockfile");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        run(Command::new("npm").args(["ci", "--include=dev", "--no-audit", "--no-fund"]).current_dir(&build));
        fs::write(installed, lock).expect("a writable OUT_DIR");
    }
    run(Command::new("npm").args(["run", "build"]).current_dir(&build));
}

fn run(command: &mut Command) {
    let advice = "Building Toyon's web app needs Node 20.19 or later, with npm";
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}. {advice}."));
    assert!(status.success(), "{command:?} failed. {advice}.");
}
