//! Builds the page in `OUT_DIR` and packs it into one file, which `src/page.rs` embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// What lies in `web/` and is no source of the page.
const NOT_SOURCES: [&str; 5] = ["node_modules", "dist", "tests", "test-results", "playwright-report"];
const LOCK: &str = "package-lock.json";

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo set no OUT_DIR"))?);
    println!("cargo::rerun-if-env-changed=POSEWRIGHT_NO_PAGE");
    let (mut index, mut bytes) = (String::new(), Vec::new());
    let absence = absence(&out)?;
    if absence.is_none() {
        pack(&out.join("web/dist"), "", &mut index, &mut bytes)?;
    }
    fs::write(out.join("page.index"), index)?;
    fs::write(out.join("page.bytes"), bytes)?;
    fs::write(out.join("page.absence"), absence.unwrap_or_default())
}

/// Builds the page, or gives the cause and the remedy of its absence.
fn absence(out: &Path) -> io::Result<Option<String>> {
    if env::var_os("POSEWRIGHT_NO_PAGE").is_some_and(|value| !value.is_empty() && value != "0") {
        return Ok(Some("POSEWRIGHT_NO_PAGE was set; build it again without that".into()));
    }
    if !Command::new(NPM).arg("--version").output().is_ok_and(|output| output.status.success()) {
        println!("cargo::rerun-if-env-changed=PATH");
        println!("cargo::warning=npm was not found, so `posewright studio` will have no page");
        return Ok(Some("Node.js was not found; install it, with npm, and build again after `cargo clean`".into()));
    }
    match build(&out.join("web")) {
        Ok(()) => Ok(None),
        Err(error) if env::var("PROFILE").is_ok_and(|profile| profile == "release") => {
            eprintln!("the studio's page did not build; set POSEWRIGHT_NO_PAGE=1 to do without it\n{error}");
            std::process::exit(1)
        }
        Err(error) => {
            println!("cargo::warning=the studio's page did not build, and is left out");
            error.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
            Ok(Some("the page did not build; mend what cargo's warnings name and build it again".into()))
        }
    }
}

/// Works on a copy, because the source tree may be read-only. Installed packages stay while the lock file does.
fn build(copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy)?;
    for entry in sorted(copy)?.iter().filter(|entry| entry.file_name() != "node_modules") {
        if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path())? } else { fs::remove_file(entry.path())? }
    }
    // Watching `web/` itself would watch its `node_modules` too.
    for entry in sorted(Path::new("web"))? {
        if !NOT_SOURCES.iter().any(|name| entry.file_name() == *name) {
            println!("cargo::rerun-if-changed={}", entry.path().display());
            copy_all(&entry.path(), &copy.join(entry.file_name()))?;
        }
    }
    let (lock, installed) = (fs::read(copy.join(LOCK))?, copy.join("node_modules/.installed-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(copy, &["exec", "--no", "--", "vite", "build", "--outDir", "dist"])
}

fn npm(folder: &Path, words: &[&str]) -> io::Result<()> {
    let output = Command::new(NPM).args(words).current_dir(folder).output()?;
    let [said, complained] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let failure = || io::Error::other(format!("`npm {}` failed:\n{said}{complained}", words.join(" ")));
    output.status.success().then_some(()).ok_or_else(failure)
}

fn sorted(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries)
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // `fs::copy` would carry a read-only permission over.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    sorted(from)?.iter().try_for_each(|entry| copy_all(&entry.path(), &to.join(entry.file_name())))
}

fn pack(folder: &Path, prefix: &str, index: &mut String, bytes: &mut Vec<u8>) -> io::Result<()> {
    for entry in sorted(folder)? {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            pack(&entry.path(), &format!("{name}/"), index, bytes)?;
        } else {
            let contents = fs::read(entry.path())?;
            index.push_str(&format!("{} {name}\n", contents.len()));
            bytes.extend(contents);
        }
    }
    Ok(())
}
