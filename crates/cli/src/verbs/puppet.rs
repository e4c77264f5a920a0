//! `posewright puppet`.

use std::path::{Path, PathBuf};

use posewright::{
    Calibration, Error, Features, Format, Guide, HandOptions, HandReadOptions, HandTracks, MarkerColours, OutputKind,
    Vec2,
};

use super::rig::RecordFlags;
use crate::batch::{FileVerb, Input};
use crate::terminal::Terminal;

const INPUT: &str =
    "A video of the markers, their tracks as CSV, or hand landmarks as CSV or JSON; or several, or folders";
const EXAMPLE: &str = "Examples:
  posewright puppet hand.mp4 --rig squid -o squid.glb
  posewright puppet hand.mp4 --features features.csv
  posewright puppet hand.mp4 --colours pink,yellow,cyan --tracks tracks.csv

Put red tape on the thumb's tip, green on the index finger's and blue on the middle finger's, and begin with the hand
open. See docs/puppet.md.";

/// Drive a character with three coloured fingertips, or a bare hand
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = EXAMPLE)]
#[command(mut_arg("paths", |input| input.help(INPUT)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Write the palm's place, the roll and the fingers' lengths
    #[arg(long, value_name = "F.csv")]
    features: Option<PathBuf>,
    /// Write the markers' places
    #[arg(long, value_name = "T.csv")]
    tracks: Option<PathBuf>,
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    hand: HandFlags,
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "The hand")]
struct HandFlags {
    /// The base of the palm when all three tips are first seen, in pixels [default: a guess]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, allow_hyphen_values = true)]
    palm: Option<[f32; 2]>,
    /// Start once the tips rest on three lines from the palm, at these degrees from +x toward +y
    #[arg(long, value_name = "A,B,C", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "palm")]
    lines: Option<[f32; 3]>,
    /// 0 is the exact solution; more is calmer
    #[arg(long, value_name = "S", default_value_t = HandOptions::default().smoothing)]
    smoothing: f32,
    /// Slide and roll the puppet the other way, as in a mirror
    #[arg(long)]
    mirror: bool,
    /// Let no frame depend on a later one, as with a camera
    #[arg(long)]
    live: bool,
    /// The thumb's, index and middle markers, as names or RRGGBB [default: red,green,blue]
    #[arg(long, alias = "colors", value_name = "C,C,C", value_parser = colours)]
    colours: Option<MarkerColours>,
    /// Take the three colours from these pixels of the first frame
    #[arg(long, value_name = "X,Y,X,Y,X,Y", value_parser = numbers::<6>, conflicts_with = "colours")]
    pick: Option<[f32; 6]>,
    /// The picture's size, for landmarks that are shares of it [default: 640x480]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// Frames a second of tracks or landmarks that have no times [default: 30]
    #[arg(long, value_name = "N")]
    input_fps: Option<f64>,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        let outputs =
            [(&mut self.record.output, "glb"), (&mut self.features, "features.csv"), (&mut self.tracks, "tracks.csv")];
        (
            &mut self.input,
            outputs.into_iter().filter_map(|(path, extension)| Some((path.as_mut()?, extension))).collect(),
        )
    }

    fn can_read(path: &Path) -> bool {
        posewright::internal::is_video(path) || matches!(Format::of_path(path), Some(Format::Csv | Format::Json))
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        if self.features.is_none() && self.tracks.is_none() && self.record.output.is_none() {
            return Err(Error::usage("there is nothing to write; give -o, --features or --tracks"));
        }
        self.record.record(&self.input, terminal, || self.follow_hand(terminal))
    }
}

impl Args {
    /// The input's features, with the tables that were asked for written on the way.
    fn follow_hand(&self, terminal: &Terminal) -> Result<Vec<Features>, Error> {
        for table in self.features.iter().chain(&self.tracks) {
            posewright::check_output(table, OutputKind::Table)?;
        }
        let options = self.hand.options();
        options.check()?;
        let loaded = posewright::load_hand(&self.input, &self.hand.read_options(), terminal.progress("tracking"))?;
        terminal.notes(&self.input, &loaded.notes);
        match (&self.tracks, &loaded.tracks) {
            (Some(path), HandTracks::Markers(tips)) => posewright::save_tracks(tips, path)?,
            (Some(_), _) => return Err(Error::usage("a bare hand has no markers; leave out --tracks")),
            (None, _) => {}
        }
        let extracted =
            posewright::extract_features(&loaded.tracks, &options).map_err(|error| error.in_file(&self.input))?;
        terminal.notes(&self.input, &extracted.notes);
        if let Some(path) = &self.features {
            posewright::save_features(&extracted.features, path)?;
        }
        Ok(extracted.features)
    }
}

impl HandFlags {
    fn options(&self) -> HandOptions {
        let mut options = HandOptions::default();
        (options.smoothing, options.mirror, options.live) = (self.smoothing, self.mirror, self.live);
        options.calibration = match (self.palm.map(Vec2::from), self.lines) {
            (Some(palm), Some(degrees)) => Calibration::Lines(Guide::new(palm, degrees.map(f32::to_radians))),
            (Some(palm), None) => Calibration::Palm(palm),
            (None, _) => Calibration::Guess,
        };
        options
    }

    fn read_options(&self) -> HandReadOptions {
        let picked = self.pick.map(|at| MarkerColours::Picked([0, 2, 4].map(|i| Vec2::new(at[i], at[i + 1]))));
        let mut options = HandReadOptions::default();
        (options.colours, options.size, options.fps) =
            (picked.or(self.colours).unwrap_or_default(), self.size, self.input_fps);
        options
    }
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("give {N} numbers with commas between"))
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides =
        text.split_once(['x', 'X', ',']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or_else(|| "give the width and height in pixels, such as 1280x720".into())
}

fn colours(text: &str) -> Result<MarkerColours, String> {
    let colour = |word: &str| {
        let word = word.trim().trim_start_matches('#');
        let named = MarkerColours::NAMED.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|&(_, rgb)| rgb);
        let hex = u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 6).map(u32::to_be_bytes);
        named.or(hex.map(|[_, red, green, blue]| [red, green, blue])).ok_or_else(|| {
            let names: Vec<&str> = MarkerColours::NAMED.iter().map(|&(name, _)| name).collect();
            format!("`{word}` is no colour; give RRGGBB, or one of {}", names.join(", "))
        })
    };
    let colours = text.split(',').map(colour).collect::<Result<Vec<_>, _>>()?;
    colours.try_into().map(MarkerColours::Rgb).map_err(|_| "give three colours with commas between".into())
}
