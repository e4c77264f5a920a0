//! `posewright preview`.

use std::path::PathBuf;

use posewright::step::Read;
use posewright::{Error, Figure, Motion, OutputKind, PreviewOptions, RepairOptions};

use crate::flags;
use crate::terminal::Terminal;

/// Draw motion: a character in its skin, or capture with its faults marked
///
/// Joints are blue where trusted, red where repair would replace them and yellow where undetected.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright preview take.csv take.bvh -o both.gif")]
pub struct Args {
    /// Points or clips, which stand side by side
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// An animated .gif, or a .png contact sheet
    #[arg(short, long)]
    output: PathBuf,
    /// The height of each picture, in pixels
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(64..=1440))]
    height: Option<u32>,
    /// The number of moments on a contact sheet
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    frames: Option<u16>,
    /// The first moment, in seconds
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    start: Option<f64>,
    /// The last moment, in seconds
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    end: Option<f64>,
    /// How far round from the front the camera stands, in degrees
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = |text: &str| flags::number_in(text, -360.0..=360.0))]
    azimuth: Option<f64>,
    /// How far above the level it stands, in degrees
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| flags::number_in(text, 0.0..=85.0))]
    elevation: Option<f64>,
    #[command(flatten)]
    read: Read,
}

impl Args {
    fn options(&self) -> PreviewOptions {
        let mut options = PreviewOptions::default();
        let radians = |degrees: f64| degrees.to_radians() as f32;
        options.height = self.height.unwrap_or(options.height);
        options.frames = self.frames.map_or(options.frames, usize::from);
        options.azimuth = self.azimuth.map_or(options.azimuth, radians);
        options.elevation = self.elevation.map_or(options.elevation, radians);
        (options.start, options.end) = (self.start.unwrap_or(options.start), self.end);
        options
    }

    pub fn run(&self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        posewright::check_output(&self.output, OutputKind::Preview)?;
        let textures = || self.inputs.iter().flat_map(|input| posewright::internal::side_files(input)).collect();
        posewright::internal::spare(&self.output, overwrite, textures)?;
        let mut repair = RepairOptions::default();
        repair.solve.up = self.read.up;
        let figure = |path: &PathBuf| {
            let (loaded, label) = (flags::load(path, &self.read, terminal)?, flags::label(path));
            match (&loaded.motion, &loaded.character) {
                (Motion::Clip(clip), Some(character)) => Ok(Figure::of_character(&label, clip, character)),
                (motion, _) => Figure::judged(&label, motion, &repair).map_err(|error| error.in_file(path)),
            }
        };
        let figures = self.inputs.iter().map(figure).collect::<Result<_, _>>()?;
        posewright::save_preview(figures, &self.options(), &self.output, &mut terminal.progress("drawing"))
    }
}
