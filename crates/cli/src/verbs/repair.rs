//! `posewright repair`.

use std::path::{Path, PathBuf};

use posewright::{
    Error, Figure, JointState, Loaded, Method, OutputKind, RepairOptions, Repaired, Report, Segment, Selection,
};

use crate::batch::{FileVerb, Input};
use crate::clips::OutputFlags;
use crate::flags::{self, InputFlags};
use crate::people::{self, PointFlags};
use crate::selection::selection;
use crate::target::{Target, TargetFlags};
use crate::terminal::Terminal;

/// Turn faulty capture into a clean animation
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright repair take.csv -o take.glb --report take.html")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// Also write what was replaced, and why: .html or .json
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also draw before and after, side by side: .gif or .png
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Motion to fill from, made by `library build`
    #[arg(long, value_name = "L.pwl")]
    library: Option<PathBuf>,
    /// A prior made by `prior fit`, instead of the built-in one
    #[arg(long, value_name = "P.pwp")]
    prior: Option<PathBuf>,
    /// How readily joints are doubted, smoothed and planted: 0 only fills what is missing, 2 is heavy
    #[arg(long, value_name = "0..2", default_value_t = 1.0, value_parser = |text: &str| flags::number_in(text, 0.0..=2.0))]
    strength: f64,
    /// Leave these as the sensor gave them: LeftHand, RightArm,Head@1.5-3 or @10- (seconds). May be repeated
    #[arg(long, value_name = "JOINTS@FROM-TO", value_parser = selection)]
    protect: Vec<Selection>,
    /// Replace these, however sound they look. May be repeated
    #[arg(long, value_name = "JOINTS@FROM-TO", value_parser = selection)]
    force: Vec<Selection>,
    /// Repair as if the file were a stream: no frame depends on a later one
    #[arg(long)]
    live: bool,
    /// How doubtful joints are found and replaced
    #[arg(long, value_enum, default_value_t = MethodName::Motion)]
    method: MethodName,
    /// Write the input again with its points repaired: its own joints, times, space and columns, plus each joint's state
    #[arg(long, conflicts_with = "to")]
    own_form: bool,
    /// Resample to this many frames a second [default: the input's own]
    #[arg(long, value_name = "N", value_parser = flags::rate)]
    fps: Option<f64>,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    nearest: NearestFlags,
    #[command(flatten)]
    points: PointFlags,
    #[command(flatten)]
    read: InputFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Learned detection, and filling from motion over a window of time
    Motion,
    /// Each frame borrows from the library's nearest pose (Tanaka et al.)
    Nearest,
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "With --method nearest")]
struct NearestFlags {
    /// How much the library's pose must resemble the trusted joints [default: 1]
    #[arg(long, value_parser = weight)]
    alpha: Option<f32>,
    /// How much the replaced joints must resemble their last frame [default: 1]
    #[arg(long, value_parser = weight)]
    beta: Option<f32>,
    /// Segments' shares of the first term, such as Head=0,LeftForearm=2
    #[arg(long, value_name = "SEGMENT=W", value_delimiter = ',', value_parser = segment_weight)]
    distance_weights: Vec<(Segment, f32)>,
    /// Segments' shares of the second term
    #[arg(long, value_name = "SEGMENT=W", value_delimiter = ',', value_parser = segment_weight)]
    continuity_weights: Vec<(Segment, f32)>,
}

fn weight(text: &str) -> Result<f32, String> {
    flags::number_in(text, 0.0..=1e6).map(|weight| weight as f32)
}

fn segment_weight(text: &str) -> Result<(Segment, f32), String> {
    let (name, value) = text.split_once('=').ok_or("write it as SEGMENT=WEIGHT")?;
    let names = Segment::ALL.map(|segment| format!("{segment:?}"));
    let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
    Ok((Segment::ALL[index.ok_or_else(|| format!("the segments are {}", names.join(", ")))?], weight(value)?))
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        let extras = [(self.report.as_mut(), "html"), (self.preview.as_mut(), "gif")];
        let extras = extras.into_iter().filter_map(|(path, extension)| Some((path?, extension)));
        (&mut self.input, std::iter::once((&mut self.output.output, "bvh")).chain(extras).collect())
    }

    fn prepare(&self) -> Result<(), Error> {
        self.options().and(self.target.load(self.read.has_map())).map(drop)
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let kind = if self.own_form { OutputKind::OwnForm } else { OutputKind::Motion };
        posewright::check_output(&self.output.output, kind)?;
        for (path, kind) in [(&self.report, OutputKind::Report), (&self.preview, OutputKind::Preview)] {
            path.iter().try_for_each(|path| posewright::check_output(path, kind))?;
        }
        let (options, target) = (self.options()?, self.target.load(self.read.has_map())?);
        let people = self.points.load(&self.input, &self.read, self.fps, terminal)?;
        let results = repair(&people, &options, terminal).map_err(|error| error.in_file(&self.input))?;
        results.iter().take(1).for_each(|repaired| terminal.notes(&self.input, &repaired.report.notes));
        for (person, mut repaired) in people.iter().zip(results) {
            repaired.report.notes.splice(..0, person.notes.iter().cloned());
            let named = |path: &Path| people::path_for(path, person, &people);
            self.write(&repaired, person, target.as_ref(), &named, terminal)?;
        }
        Ok(())
    }
}

impl Args {
    fn options(&self) -> Result<RepairOptions, Error> {
        let mut options = RepairOptions::default();
        options.solve = self.points.solve_options(&self.read);
        (options.live, options.strength) = (self.live, self.strength as f32);
        (options.protect, options.force) = (self.protect.clone(), self.force.clone());
        options.prior = self.prior.as_ref().map_or(Ok(options.prior), posewright::open_prior)?;
        options.library = self.library.as_ref().map(posewright::open_library).transpose()?;
        options.method = match self.method {
            MethodName::Motion => Method::Motion,
            MethodName::Nearest => Method::Nearest,
        };
        let (weights, given) = (&mut options.nearest, &self.nearest);
        (weights.alpha, weights.beta) = (given.alpha.unwrap_or(weights.alpha), given.beta.unwrap_or(weights.beta));
        for (table, entries) in
            [(&mut weights.distance, &given.distance_weights), (&mut weights.continuity, &given.continuity_weights)]
        {
            entries.iter().for_each(|&(segment, weight)| table[segment as usize] = weight);
        }
        Ok(options)
    }

    fn write(
        &self,
        repaired: &Repaired,
        person: &Loaded,
        target: Option<&Target>,
        named: &dyn Fn(&Path) -> PathBuf,
        terminal: &Terminal,
    ) -> Result<(), Error> {
        let retargeted = target.map(|target| target.retarget(&repaired.clip, terminal)).transpose()?;
        let retargeted = retargeted.as_ref().zip(target.map(|target| &target.character));
        // The result goes last, so that no failure can come after it has replaced a file.
        if let Some(path) = &self.report {
            posewright::save_report(&repaired.report, &flags::label(&self.input), named(path))?;
        }
        if let Some(path) = &self.preview {
            let mut figures = vec![Figure::before("before", repaired)?, Figure::after("after", repaired)];
            figures.extend(retargeted.map(|(clip, character)| Figure::of_character("character", clip, character)));
            posewright::save_preview(figures, &Default::default(), named(path), &mut terminal.progress("drawing"))?;
        }
        let output = named(&self.output.output);
        if self.own_form {
            let mut options = self.read.read_options();
            options.person.clone_from(&person.person);
            if let Some(states) = posewright::save_in_own_form(repaired, &self.input, &options, &output)? {
                terminal.remark(format_args!("{}: each joint's state", states.display()));
            }
        } else if let Some((clip, character)) = retargeted {
            posewright::save_clip_with(clip, &output, &self.output.options(Some(character)))?;
        } else {
            posewright::save_repaired_with(repaired, &output, &self.output.options(person.character.as_ref()))?;
        }
        terminal.remark(format_args!("{}: {}", output.display(), summary(&repaired.report)));
        Ok(())
    }
}

fn repair(people: &[Loaded], options: &RepairOptions, terminal: &Terminal) -> Result<Vec<Repaired>, Error> {
    let mut progress = terminal.progress("repairing");
    match people::several_takes(people) {
        Some(takes) => posewright::repair_together(&takes, options, &mut progress),
        None => {
            people.iter().map(|one| posewright::repair_with_progress(&one.motion, options, &mut progress)).collect()
        }
    }
}

fn summary(report: &Report) -> String {
    let shares = JointState::ALL.iter().map(|&state| format!("{:.1}% {}", 100.0 * report.share(state), state.name()));
    format!("{} frames; joints {}", report.frame_count(), shares.collect::<Vec<_>>().join(", "))
}
