//! `posewright warp`.

use std::path::{Path, PathBuf};

use posewright::{Error, KeyKind, KeyResidual, Note};

use crate::batch::{FileVerb, Input};
use crate::clips::{OutputFlags, Performance};
use crate::flags::InputFlags;
use crate::terminal::Terminal;

const EXAMPLE: &str = "Example:
  posewright warp take.bvh --keys keys.toml -o warped.bvh

with keys.toml (times are the input's; positions are in its unit and axes):
  [[retime]]
  from = 2.0
  to = 2.5

  [[reach]]
  time = 4.0
  joint = \"RightHand\"
  position = [12.0, 140.0, 35.0]

The other keys are [[offset]], [[scale]], [[pose]] and [[release]]: see docs/warp.md.";

/// Retime a clip and bend it to meet keys, keeping its detail
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The keys
    #[arg(long, value_name = "KEYS.toml")]
    keys: PathBuf,
    /// Print each key's residual as JSON, in metres and radians
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn prepare(&self) -> Result<(), Error> {
        posewright::load_warp_keys(&self.keys).map(drop)
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let in_keys = |error: Error| error.in_file(&self.keys);
        let keys = posewright::load_warp_keys(&self.keys)?;
        let clips = posewright::load_pose_clips(&keys, self.keys.parent().unwrap_or(Path::new(""))).map_err(in_keys)?;
        let source = Performance::load(&self.input, &self.read, terminal)?;
        let warped = posewright::warp(&source.clip, &keys, &clips).map_err(in_keys)?;
        self.output.save(&warped.clip, source.character.as_ref())?;
        if self.json {
            let report = serde_json::json!({ "version": 1, "keys": warped.residuals, "foot_slip": warped.foot_slip });
            terminal.answer(format_args!("{report:#}"));
        } else {
            warped.residuals.iter().for_each(|residual| terminal.remark(line(residual)));
        }
        if warped.residuals.is_empty() && keys.scale.is_empty() {
            terminal.notes(&self.keys, &[Note::warning("the file has no key, so the clip is written unchanged")]);
        }
        terminal.notes(&self.keys, &warped.notes);
        Ok(())
    }
}

fn line(residual: &KeyResidual) -> String {
    let verdict = match (residual.met, residual.out_of_reach) {
        (true, _) => "met",
        (false, true) => "out of reach",
        (false, false) => "missed",
    };
    let (millimetres, degrees) = (residual.distance * 1e3, residual.angle.to_degrees());
    let left = match residual.entry.kind {
        KeyKind::Retime => String::new(),
        KeyKind::Reach => format!(", {millimetres:.1} mm off"),
        _ => format!(", {millimetres:.1} mm and {degrees:.1} degrees off"),
    };
    format!("{:<14} at {:.2} s: {verdict}{left}", residual.entry, residual.time)
}
