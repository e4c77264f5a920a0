//! `posewright filter`.

use std::path::PathBuf;

use posewright::{Bands, Error, FilterOptions, Note};

use crate::batch::{FileVerb, Input};
use crate::clips::{JointFlags, OutputFlags, Performance};
use crate::flags::InputFlags;
use crate::terminal::Terminal;

/// Smooth, calm or exaggerate motion, by its frequencies
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Examples:
  posewright filter take.bvh --lowpass 6 -o smooth.bvh
  posewright filter walk.bvh --gains 1,1.6,1.6,1 --branches LeftShoulder,RightShoulder -o swagger.bvh")]
#[command(group(clap::ArgGroup::new("bands").required(true).multiple(true)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// Keep what is slower than this
    #[arg(long, value_name = "HZ", group = "bands")]
    lowpass: Option<f64>,
    /// Keep what is faster than this. With --lowpass, the band between them is kept
    #[arg(long, value_name = "HZ", group = "bands")]
    highpass: Option<f64>,
    /// Multiply each band, slowest first: 1 keeps it, more exaggerates it and 0 takes it out
    #[arg(long, value_name = "G,G,...", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(group = "bands", conflicts_with_all = ["lowpass", "highpass"])]
    gains: Vec<f64>,
    /// Where the bands of --gains meet [default: an octave apart, about 2 Hz]
    #[arg(long, value_name = "HZ,HZ,...", value_delimiter = ',', requires = "gains")]
    edges: Vec<f64>,
    /// Let the slowest band's gain change the body's path and heading too, which frees the feet
    #[arg(long)]
    travel: bool,
    /// Let planted feet go wherever the filtered joints put them
    #[arg(long)]
    free_feet: bool,
    #[command(flatten)]
    only: JointFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let (bands, mut options) = (self.bands()?, FilterOptions::default());
        (options.only, options.travel, options.free_feet) = (self.only.choice(), self.travel, self.free_feet);
        let source = Performance::load(&self.input, &self.read, terminal)?;
        if self.gains.len() > 1 && self.edges.is_empty() {
            let edges: Vec<String> = bands.edges().iter().map(|edge| format!("{edge:.2}")).collect();
            terminal
                .notes(&self.input, &[Note::guess(format!("the bands meet at {} Hz", edges.join(", ")), "--edges")]);
        }
        let clip = posewright::filter(&source.clip, &bands, &options).map_err(|error| error.in_file(&self.input))?;
        self.output.save(&clip, source.character.as_ref())
    }
}

impl Args {
    fn bands(&self) -> Result<Bands, Error> {
        let bands = match (self.highpass, self.lowpass) {
            (Some(low), Some(high)) => Bands::band_pass(low, high),
            (Some(low), None) => Bands::high_pass(low),
            (None, Some(high)) => Bands::low_pass(high),
            (None, None) if self.edges.is_empty() => Bands::octaves(self.gains.clone()),
            (None, None) => Bands::new(self.edges.clone(), self.gains.clone()),
        };
        bands.map_err(Error::usage)
    }
}
