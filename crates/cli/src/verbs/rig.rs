//! `posewright rig`.

use std::path::{Component, Path, PathBuf};

use posewright::internal::{propose_rig, write_whole};
use posewright::step::Unit;
use posewright::{Error, ReadOptions, Remedy, Rig, Setting};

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
        let checks = is_toml(&self.source);
        if self.output.as_ref().is_some_and(|output| checks || !is_toml(output)) {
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
                let text = propose_rig(puppet.character(), &seen_from(output, &self.source), read.unit);
                save(&Rig::from_toml(&text)?, output, overwrite)?;
            }
        }
        Ok(())
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// A rig is written to be edited, so one that differs holds the user's work.
fn save(rig: &Rig, path: &Path, overwrite: bool) -> Result<(), Error> {
    if !overwrite && std::fs::read(path).is_ok_and(|there| there != rig.text().as_bytes()) {
        let problem = "this holds another rig, which would be lost; write to another name";
        return Err(Error::usage(problem).with(Remedy::Give(Setting::Overwrite)).in_file(path));
    }
    write_whole(path, |out| out.write_all(rig.text().as_bytes()))
}

/// The path to `character` from the folder of `rig`, so that the two can move together.
fn seen_from(rig: &Path, character: &Path) -> String {
    let whole = |path: &Path| {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
    };
    let (from, to) = (whole(rig), whole(character).join(character.file_name().unwrap_or_default()));
    let shared: Vec<Component> =
        from.components().zip(to.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
    if !shared.iter().any(|part| matches!(part, Component::Normal(_))) {
        return to.to_string_lossy().into_owned();
    }
    let up = from.components().skip(shared.len()).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared.len())).map(|part| part.as_os_str().to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
