//! The command line, driven as a user drives it.

mod angles;
mod bad_input;
mod blend;
mod characters;
mod childlike;
mod find;
mod folders;
mod frequency;
mod hand;
mod help;
mod losses;
mod main_job;
mod projects;
mod real_data;
mod rig;
mod scale;
mod sensors;
mod standing;
mod stream;
mod studio;
mod study;
mod video;
mod warp;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use posewright::{Clip, Motion};

/// A scratch folder in which the command runs.
struct Desk(tempfile::TempDir);

impl Desk {
    /// Starts with the example take in it, as `take.csv`.
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/jumping-jacks.csv"),
            desk.path("take.csv"),
        )
        .unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_posewright"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn attempt(&self, words: &str) -> Output {
        self.command(words).output().unwrap()
    }

    /// Runs a command that must succeed, and gives its stdout and stderr.
    fn run(&self, words: &str) -> (String, String) {
        let output = self.attempt(words);
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "`{words}` failed: {err}");
        (out, err)
    }

    /// Runs a command that must exit with `code`, and gives its stderr.
    fn refuse(&self, words: &str, code: i32) -> String {
        let output = self.attempt(words);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "`{words}` said: {message}");
        message
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    fn save(&self, name: &str, clip: &Clip) {
        posewright::save_clip(clip, self.path(name)).unwrap();
    }

    fn clip(&self, name: &str) -> Clip {
        match posewright::load(self.path(name), &Default::default()).unwrap().motion {
            Motion::Clip(clip) => clip,
            Motion::Take(_) => panic!("{name} holds points"),
        }
    }
}

fn shared_data() -> PathBuf {
    std::env::var_os("POSEWRIGHT_DATA").expect("POSEWRIGHT_DATA names the data folder").into()
}
