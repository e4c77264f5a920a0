//! Fetches MediaPipe's models from Google's npm package into `OUT_DIR`, for `src/models.rs` to embed.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// Names a folder that holds the package's files, for a build with no network, or is `none`.
const VARIABLE: &str = "POSEWRIGHT_MODELS";
const PACK: &str = "holistic_solution_packed_assets.data";
/// Our name for each model, the package's file, and for one in the pack its bytes there, as the pack's loader lists them.
const MODELS: [(&str, &str, Option<Range<usize>>); 8] = [
    ("lite", "pose_landmark_lite.tflite", None),
    ("full", "pose_landmark_full.tflite", None),
    ("heavy", "pose_landmark_heavy.tflite", None),
    ("face", PACK, Some(1_490_304..3_986_256)),
    ("hand", PACK, Some(3_986_256..9_464_944)),
    ("recrop", PACK, Some(9_464_955..9_588_747)),
    ("palm", PACK, Some(11_930_027..13_915_467)),
    ("detector", PACK, Some(13_915_467..16_877_755)),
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
    for (name, file, part) in MODELS {
        let bytes = package.as_ref().map_or(Ok(Vec::new()), |folder| {
            let path = folder.join(file);
            fs::read(&path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
        })?;
        fs::write(out.join(format!("{name}.tflite")), part.and_then(|part| bytes.get(part)).unwrap_or(&bytes))?;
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
        Ok(output) if output.status.success() => return Ok(Ok(folder.join("node_modules/@mediapipe/holistic"))),
        Ok(output) => ("npm could not fetch @mediapipe/holistic; go online", output.stderr),
        Err(_) => ("Node.js was not found; install it, with npm", Vec::new()),
    };
    println!("cargo::rerun-if-env-changed=PATH");
    let absence = format!("{cause}, and build again after `cargo clean`");
    println!("cargo::warning=this build cannot track video: {absence}");
    String::from_utf8_lossy(&details).lines().for_each(|line| println!("cargo::warning={line}"));
    Ok(Err(absence))
}
