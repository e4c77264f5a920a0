//! Fetches MediaPipe's pose models from Google's npm package into `OUT_DIR`, for `src/pose/models.rs` to embed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// Names a folder that holds the package's files, for a build with no network, or is `none`.
const VARIABLE: &str = "POSEWRIGHT_MODELS";
/// Our name for each model, and the package's.
const MODELS: [(&str, &str); 4] = [
    ("detector", "pose_solution_packed_assets.data"),
    ("lite", "pose_landmark_lite.tflite"),
    ("full", "pose_landmark_full.tflite"),
    ("heavy", "pose_landmark_heavy.tflite"),
];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo set no OUT_DIR"))?);
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    println!("cargo::rerun-if-changed=models");
    let package = match env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
        Some(value) if value == "none" => Err(format!("{VARIABLE} was `none`; build it again without that")),
        Some(folder) => Ok(PathBuf::from(folder)),
        None => install(&out.join("package"))?,
    };
    for (name, file) in MODELS {
        let bytes = package.as_ref().map_or(Ok(Vec::new()), |folder| {
            let path = folder.join(file);
            fs::read(&path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
        })?;
        fs::write(out.join(format!("{name}.tflite")), bytes)?;
    }
    let _ = fs::remove_dir_all(out.join("package"));
    fs::write(out.join("models.absence"), package.err().unwrap_or_default())
}

/// Gives the installed package's folder, or the cause and the remedy of its absence.
fn install(folder: &Path) -> io::Result<Result<PathBuf, String>> {
    fs::create_dir_all(folder)?;
    for name in ["package.json", "package-lock.json"] {
        fs::write(folder.join(name), fs::read(Path::new("models").join(name))?)?;
    }
    let words = ["ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"];
    let (cause, details) = match Command::new(NPM).args(words).current_dir(folder).output() {
        Ok(output) if output.status.success() => return Ok(Ok(folder.join("node_modules/@mediapipe/pose"))),
        Ok(output) => ("npm could not fetch @mediapipe/pose; go online", output.stderr),
        Err(_) => ("Node.js was not found; install it, with npm", Vec::new()),
    };
    println!("cargo::rerun-if-env-changed=PATH");
    let absence = format!("{cause}, and build again after `cargo clean`");
    println!("cargo::warning=this build cannot track video: {absence}");
    String::from_utf8_lossy(&details).lines().for_each(|line| println!("cargo::warning={line}"));
    Ok(Err(absence))
}
