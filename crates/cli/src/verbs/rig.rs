//! `posewright rig`, and the flags with which `posewright puppet` records a performance.

use std::path::{Component, Path, PathBuf};

use posewright::{Control, Error, Features, Motion, OutputKind, Puppet, ReadOptions, RecordOptions, Rig, SaveOptions};

use crate::flags;
use crate::terminal::Terminal;

const EXAMPLE: &str = "Examples:
  posewright rig robot -o mine.toml
  posewright rig Fox.glb -o fox.toml
  posewright puppet hand.mp4 --rig fox.toml -o fox.glb

See docs/rigs.md.";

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
    #[arg(long, value_parser = flags::unit)]
    unit: Option<f32>,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let checks = is_toml(&self.source);
        if self.output.as_ref().is_some_and(|output| checks || !is_toml(output)) {
            let message = if checks { "a rig is only checked; leave out -o" } else { "a rig's name ends in .toml" };
            return Err(Error::usage(message));
        }
        let puppet = open(&self.source, self.unit, terminal)?;
        match &self.output {
            None if checks => {
                let performer = puppet.performer(&Default::default())?;
                let controls: Vec<String> = performer.controls().map(|control| control.to_string()).collect();
                terminal.answer(format_args!("the rig fits its character, and listens to: {}", controls.join(", ")));
            }
            None => terminal.answer(puppet.rig().text().trim_end()),
            Some(output) if self.source.extension().is_none() => posewright::save_rig(puppet.rig(), output)?,
            Some(output) => {
                let text = posewright::propose_rig(puppet.character(), &seen_from(output, &self.source), self.unit);
                posewright::save_rig(&Rig::from_toml(&text)?, output)?;
            }
        }
        Ok(())
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn open(source: &Path, unit: Option<f32>, terminal: &Terminal) -> Result<Puppet, Error> {
    let mut read = ReadOptions::default();
    read.unit = unit;
    let puppet = posewright::load_puppet(source, &read)?;
    terminal.notes(source, puppet.notes());
    Ok(puppet)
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

/// Which character performs, over what, and where the recording goes.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "The character")]
pub struct RecordFlags {
    /// robot, squid, a .toml rig, or a character's file, for which one is proposed [default: robot]
    #[arg(long, value_name = "RIG", requires = "output")]
    rig: Option<PathBuf>,
    /// The recording: .glb, .gltf, .bvh, .vrma, .csv or .trc, or .vrm for a VRM avatar
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Perform over this clip or earlier recording, in place of the rig's own clips
    #[arg(long, value_name = "FILE", requires = "output")]
    over: Option<PathBuf>,
    /// Which clip of that file: a name, or a number from 1
    #[arg(long, value_name = "NAME", requires = "over")]
    clip: Option<String>,
    /// Start that clip again at its end
    #[arg(long = "loop", requires = "over")]
    looped: bool,
    /// Only these features act, as in index,roll
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = control, requires = "output")]
    only: Vec<Control>,
    /// Replace the motion of the joints that are driven, and do not add to it
    #[arg(long, requires = "output")]
    replace: bool,
    /// The recording's frames a second [default: the input's]
    #[arg(long, value_name = "N", value_parser = flags::rate, requires = "output")]
    fps: Option<f64>,
    /// The unit of the character's file: m, cm, mm, in, ft or its length in metres
    #[arg(long, value_parser = flags::unit, requires = "rig")]
    unit: Option<f32>,
    /// Keep the character's own clips beside the new one
    #[arg(long, requires = "output")]
    keep_clips: bool,
    /// What the new clip is called in a glTF [default: the output's name]
    #[arg(long, value_name = "NAME", requires = "output")]
    clip_name: Option<String>,
}

impl RecordFlags {
    /// Records what `follow_hand` gives, if a recording was asked for. All is checked before that long work.
    pub fn record(
        &self,
        input: &Path,
        terminal: &Terminal,
        follow_hand: impl FnOnce() -> Result<Vec<Features>, Error>,
    ) -> Result<(), Error> {
        let Some(output) = &self.output else { return follow_hand().map(drop) };
        posewright::check_output(output, OutputKind::Motion)?;
        let rig = self.rig.as_deref().unwrap_or(Path::new("robot"));
        let (puppet, options) = (open(rig, self.unit, terminal)?, self.options(terminal)?);
        puppet.performer(&options.layer)?;
        let recording = puppet.record(&follow_hand()?, &options).map_err(|error| error.in_file(input))?;
        terminal.notes(input, recording.notes());
        let mut save = SaveOptions::default();
        (save.keep_clips, save.clip_name) = (self.keep_clips, self.clip_name.clone());
        recording.save(output, &save)
    }

    fn options(&self, terminal: &Terminal) -> Result<RecordOptions, Error> {
        let mut options = RecordOptions::default();
        (options.fps, options.layer.only) = (self.fps, self.only.clone());
        (options.layer.looped, options.layer.replace) = (self.looped, self.replace);
        if let Some(path) = &self.over {
            let mut read = ReadOptions::default();
            read.clip.clone_from(&self.clip);
            let mut loaded = posewright::load(path, &read)?;
            // The clip takes the character's unit, whatever its own was guessed to be.
            loaded.notes.retain(|note| note.flag != Some("--unit"));
            terminal.notes(path, &loaded.notes);
            options.layer.over = Some(match loaded.motion {
                Motion::Clip(clip) => clip,
                Motion::Take(take) => posewright::solve(&take, &Default::default()).map_err(|e| e.in_file(path))?.clip,
            });
        }
        Ok(options)
    }
}

fn control(name: &str) -> Result<Control, String> {
    let known: Vec<&str> = posewright::Feature::ALL.iter().map(|feature| feature.name()).collect();
    Control::named(name).ok_or_else(|| format!("give one of {}, or second.index and the like", known.join(", ")))
}
