//! `posewright scale`.

use std::path::PathBuf;

use posewright::{Error, Quantity, ScaleOptions, Scaled, Sex, Size};

use crate::batch::{FileVerb, Input};
use crate::clips::{OutputFlags, Performance};
use crate::flags::InputFlags;
use crate::target::TargetFlags;
use crate::terminal::Terminal;

/// Make a performance a child's or a giant's, under the same gravity
///
/// Lengths go by L and time by its square root. The frame rate stays.
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Examples:
  posewright scale take.bvh --age 7 -o child.glb
  posewright scale take.bvh --age 7 --childlike 1 -o child.glb
  posewright scale take.bvh --height 12 -o giant.glb
  posewright scale take.bvh --to child.vrm -o child.glb")]
#[command(allow_negative_numbers = true)]
#[command(group(clap::ArgGroup::new("goal").args(["factor", "height", "age", "to"]).required(true).multiple(true)))]
#[command(group(clap::ArgGroup::new("size").args(["factor", "height", "age"])))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// Multiply every length, of any skeleton
    #[arg(long, value_name = "L")]
    factor: Option<f32>,
    /// Make the body this tall
    #[arg(long, value_name = "METRES")]
    height: Option<f32>,
    /// Give the body the median height, the proportions and the masses of this age, from 2 to 20
    #[arg(long, value_name = "YEARS")]
    age: Option<f32>,
    /// Whose growth chart gives the age's height [default: midway between them]
    #[arg(long, requires = "age", conflicts_with_all = ["factor", "height"])]
    sex: Option<Chart>,
    /// Add a child's manner: quicker, looser and less even, with more sway, bounce and wander
    #[arg(long, value_name = "0..1")]
    childlike: Option<f32>,
    /// Choose another childlike performance; the same seed gives the same one [default: 0]
    #[arg(long, value_name = "N", requires = "childlike")]
    seed: Option<u64>,
    /// Leave time alone, to compare: a small body floats and a large one drops
    #[arg(long, conflicts_with = "childlike")]
    length_only: bool,
    /// How tall the performer is in the clip [default: from the skin, or else the skeleton]
    #[arg(long, value_name = "METRES", conflicts_with = "to")]
    performer_height: Option<f32>,
    /// How old the performer is [default: an adult]
    #[arg(long, value_name = "YEARS")]
    performer_age: Option<f32>,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    read: InputFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Chart {
    #[value(alias = "boy")]
    Male,
    #[value(alias = "girl")]
    Female,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn prepare(&self) -> Result<(), Error> {
        self.target.load(self.read.has_map()).map(drop)
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let size = self.factor.map(Size::Factor).or(self.height.map(Size::Height)).or(self.age.map(Size::Age));
        let mut options = self.options();
        size.map_or(Ok(()), Size::check).and(options.check()).map_err(Error::usage)?;
        if size.is_some() && self.output.options(None).keep_clips {
            return Err(Error::usage("a character's own clips do not suit its new size; leave out --keep-clips"));
        }
        let target = self.target.load(self.read.has_map())?;
        let source = Performance::load(&self.input, &self.read, terminal)?;
        let (scaled, character) = match target {
            Some(target) => {
                options.retarget = target.options.clone();
                let scaled = posewright::scale_to(&source.clip, &target.character, size, &options);
                (scaled.map_err(|error| target.blame(&source.clip, error)), Some(target.character))
            }
            None => {
                let skinned = source.character.as_ref().filter(|skin| self.factor.is_none() && !skin.is_bare());
                options.performer_height = self.performer_height.or_else(|| posewright::standing_height(skinned?));
                (posewright::scale(&source.clip, size.unwrap_or(Size::Factor(1.0)), &options), source.character)
            }
        };
        let scaled = scaled.map_err(|error| error.in_file(&self.input))?;
        terminal.notes(&self.input, &scaled.notes);
        let character = character.map(|character| posewright::scaled_character(&character, &scaled)).transpose()?;
        self.output.save(&scaled.clip, character.as_ref())?;
        terminal.remark(self.summary(&scaled));
        Ok(())
    }
}

impl Args {
    fn options(&self) -> ScaleOptions {
        let mut options = ScaleOptions::default();
        options.length_only = self.length_only;
        (options.childlike, options.seed) = (self.childlike.unwrap_or(0.0), self.seed.unwrap_or(0));
        options.sex = self.sex.map(|chart| if matches!(chart, Chart::Male) { Sex::Male } else { Sex::Female });
        (options.performer_height, options.performer_age) = (self.performer_height, self.performer_age);
        options.retarget.partial_maps = self.read.has_map();
        options
    }

    fn summary(&self, scaled: &Scaled) -> String {
        let time = if self.length_only { 1.0 } else { scaled.laws.factor(Quantity::Time) };
        let height = scaled.height.map(|height| format!("{height:.2} m tall, ")).unwrap_or_default();
        let flights = match scaled.flights.len() {
            0 => String::new(),
            1 => ", 1 flight on a parabola".into(),
            count => format!(", {count} flights on parabolas"),
        };
        let manner = if self.options().childlike > 0.0 { " before the child's manner" } else { "" };
        let travel = scaled.laws.factor(Quantity::Length);
        format!("{height}travel times {travel:.3}, duration times {time:.3}{manner}{flights}")
    }
}
