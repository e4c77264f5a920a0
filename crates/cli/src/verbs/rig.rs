//! `posewright rig`.

use std::path::{Path, PathBuf};

use posewright::internal::{propose_rig, write_whole};
use posewright::step::Unit;
use posewright::{Error, ReadOptions, Remedy, Rig, Setting};
use posewright_core::paths::{folder_of, has_extension, relative};

use crate::terminal::Terminal;

const EXAMPLE: &str = "Examples:
  posewright rig robot -o mine.toml
  posewright rig Fox.glb -o fox.toml
  posewright puppet hand.mp4 --rig fox.toml -o fox.glb

See docs/reference/puppet.md.";

/// Print a puppet's rig to edit, propose one for a character, or check one
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// robot, squid, a character (.glb, .gltf, .vrm, .fbx or .bvh), or a .toml rig to check
    source: PathBuf,
    /// Write the rig here, and not to stdout
    #[arg(short, long, value_name = "RIG.toml")]
    output: Option<PathBuf>,
    /// The unit of the character's file: m, cm, mm, in, ft or its length in metres
    #[arg(long)]
    unit: Option<Unit>,
}

impl Args {
    pub fn run(&self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let checks = has_extension(&self.source, &["toml"]);
        if self.output.as_ref().is_some_and(|output| checks || !has_extension(output, &["toml"])) {
            let message = if checks { "a rig is only checked; leave out -o" } else { "a rig's name ends in .toml" };
            return Err(Error::usage(message));
        }
        let mut read = ReadOptions::default();
        read.unit = self.unit.map(Unit::metres);
        let puppet = posewright::load_puppet(&self.source, &read)?;
        terminal.notes(&self.source, puppet.notes());
        match &self.output {
            None if checks => {
                let performer = puppet.performer(&Default::default())?;
                let controls: Vec<String> = performer.controls().map(|control| control.to_string()).collect();
                terminal.answer(format_args!("the rig fits its character, and listens to: {}", controls.join(", ")));
            }
            None => terminal.answer(puppet.rig().text().trim_end()),
            Some(output) if self.source.extension().is_none() => save(puppet.rig(), output, overwrite)?,
            Some(output) => {
                // From the rig's folder, so that the two can move together.
                let path = relative(folder_of(output), &self.source);
                let text = propose_rig(puppet.character(), &path.to_string_lossy(), read.unit);
                save(&Rig::from_toml(&text)?, output, overwrite)?;
            }
        }
        Ok(())
    }
}

/// A rig is written to be edited, so one that differs holds the user's work.
fn save(rig: &Rig, path: &Path, overwrite: bool) -> Result<(), Error> {
    if !overwrite && std::fs::read(path).is_ok_and(|there| there != rig.text().as_bytes()) {
        let problem = "this holds another rig, which would be lost; write to another name";
        return Err(Error::usage(problem).with(Remedy::Give(Setting::Overwrite)).in_file(path));
    }
    write_whole(path, |out| out.write_all(rig.text().as_bytes()))
}
