//! `posewright transition`.

use std::path::PathBuf;

use posewright::{Error, TransitionOptions};

use crate::clips::{OutputFlags, Performance};
use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Join two clips where they are most alike
///
/// The result runs from the first clip's first frame to the second's last.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright transition walk.bvh jump.bvh -o both.bvh")]
pub struct Args {
    /// The clip that plays first. The result has its skeleton, rate, unit, place and heading
    first: PathBuf,
    /// The clip that follows
    second: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    /// The time in the first clip at which it has faded out [default: the best in its last 6 s]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    leave: Option<f64>,
    /// The time in the second clip at which it starts to fade in [default: the best in its first 6 s]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    enter: Option<f64>,
    /// How long the fade lasts [default: 0.5 to 1 s, longer for poses that differ more]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    fade: Option<f64>,
    /// Leave the feet as blending puts them
    #[arg(long)]
    free_feet: bool,
    #[command(flatten)]
    read: InputFlags,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let first = Performance::load(&self.first, &self.read, terminal)?;
        let second = Performance::load(&self.second, &self.read, terminal)?;
        let mut options = TransitionOptions::default();
        (options.leave, options.enter, options.fade, options.free_feet) =
            (self.leave, self.enter, self.fade, self.free_feet);
        let joined = posewright::transition(&first.clip, &second.clip, &options)?;
        self.output.save(&joined.clip, first.character.as_ref())?;
        terminal.notes(&self.output.output, &joined.notes);
        terminal.remark(format_args!(
            "the fade starts at {:.2} s, between poses {:.1} cm apart (--leave {:.3} --enter {:.3} --fade {:.3})",
            joined.start,
            joined.distance * 100.0,
            joined.leave,
            joined.enter,
            joined.fade,
        ));
        Ok(())
    }
}
