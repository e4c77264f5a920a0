//! `posewright loop`.

use std::path::PathBuf;

use posewright::{CycleOptions, Error};

use crate::batch::{FileVerb, Input};
use crate::clips::{OutputFlags, Performance};
use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Make a seamless cycle of a clip
///
/// The result's last frame is its first pose again.
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright loop walk.bvh --length 1.1 --in-place -o cycle.glb")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// How long the cycle lasts, give or take a fifth [default: as much of the clip as loops well]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    length: Option<f64>,
    /// The longest that the end takes to fade into the start [default: 0.4]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    fade: Option<f64>,
    /// Play the cycle this many times
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// Take out its travel and its turn, for an engine that moves the character itself
    #[arg(long)]
    in_place: bool,
    /// Leave the feet as blending puts them
    #[arg(long)]
    free_feet: bool,
    #[command(flatten)]
    read: InputFlags,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let source = Performance::load(&self.input, &self.read, terminal)?;
        let mut options = CycleOptions::default();
        (options.length, options.fade, options.repeats) = (self.length, self.fade, self.repeat);
        (options.in_place, options.free_feet) = (self.in_place, self.free_feet);
        let cycle = posewright::cycle(&source.clip, &options).map_err(|error| error.in_file(&self.input))?;
        self.output.save(&cycle.clip, source.character.as_ref())?;
        terminal.notes(&self.input, &cycle.notes);
        terminal.remark(format_args!(
            "the cycle starts at {:.2} s, lasts {:.2} s, travels {:.2} m and turns {:.0} degrees; its ends were {:.1} cm apart",
            cycle.start,
            cycle.period,
            cycle.travel.length(),
            cycle.turn.to_degrees(),
            cycle.distance * 100.0,
        ));
        Ok(())
    }
}
