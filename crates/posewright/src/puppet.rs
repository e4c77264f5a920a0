//! Puppets: characters with rigs, and their recorded performances.

use std::io::Write;
use std::path::Path;

use posewright_core::paths::has_extension;
use posewright_core::{Clip, Note, Setting, suggest};
use posewright_formats::{Character, Format, ReadOptions};
use posewright_puppet::{Cast, ClipEntry, Creature, Features, Layer, Performer, Rig, RigError, Subject};

use crate::input::{load_clip, read_settings};
use crate::save::SaveOptions;
use crate::{Error, ErrorKind};

/// A character and the rig that drives it.
///
/// ```
/// use posewright::{Feature, Features, Puppet};
///
/// let mut performer = Puppet::built_in("robot")?.performer(&Default::default())?;
/// let mut features = Features::at(0.0);
/// features.set(Feature::Index, 140.0, 1.0);
/// let pose = performer.step(&features, 1.0 / 30.0);
/// assert_eq!(pose.morphs.len(), 2);
/// # Ok::<(), posewright::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Puppet {
    character: Character,
    rig: Rig,
    clips: Vec<Clip>,
    notes: Vec<Note>,
}

impl From<RigError> for Error {
    fn from(error: RigError) -> Self {
        error.line.into_iter().fold(Self::new(ErrorKind::Input, &error), Self::at_line)
    }
}

impl Puppet {
    /// The names of the built-in puppets.
    pub const BUILT_IN: &'static [&'static str] = Creature::NAMES;

    /// The robot or the squid, with its own rig.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        let unknown = || Error::usage(format!("no puppet `{name}` is built in; give {}", Self::BUILT_IN.join(" or ")));
        let Creature { character, rig } = Creature::named(name)?.ok_or_else(unknown)?;
        Self::new(character, Rig::from_toml(rig)?, Vec::new())
    }

    /// Puts `rig` on `character`, with one of `clips` for each of [`Rig::clips`]. No file is read.
    pub fn new(character: Character, rig: Rig, clips: Vec<Clip>) -> Result<Self, Error> {
        Self { character, rig: rig.clone(), clips: Vec::new(), notes: Vec::new() }.with_rig(rig, clips)
    }

    /// The same character under another rig, with one of `clips` for each of [`Rig::clips`]. No file is read.
    pub fn with_rig(self, rig: Rig, clips: Vec<Clip>) -> Result<Self, Error> {
        let clips = clips.iter().map(|clip| self.fit(clip)).collect::<Result<_, _>>()?;
        let puppet = Self { rig, clips, ..self };
        puppet.performer(&Layer::default())?;
        Ok(puppet)
    }

    /// Its character.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// What was guessed or odd in reading its character.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// A live performer. A clip under it may be the character's own from any format, or another humanoid's.
    pub fn performer(&self, layer: &Layer) -> Result<Performer, Error> {
        let mut layer = layer.clone();
        layer.over = layer.over.map(|clip| self.fit(&clip)).transpose()?;
        let (skeleton, morphs) = (self.character.skeleton(), self.character.morph_names());
        Ok(Performer::new(&self.rig, Cast { skeleton, morphs, clips: &self.clips }, &layer)?)
    }

    /// Performs a whole take. Over a clip that does not loop, it keeps that clip's rate and lasts at least as long.
    pub fn record(&self, take: &[Features], options: &RecordOptions) -> Result<Recording, Error> {
        if let Some(fps) = options.fps.filter(|fps| !(0.1..=2000.0).contains(fps)) {
            return Err(Error::usage(format!("{fps} is not a usable frame rate; give one such as 30")));
        }
        let under = options.layer.over.as_ref().filter(|clip| !options.layer.looped && clip.frame_count() > 1);
        let frame_time = options.fps.map(f64::recip).or(under.map(Clip::frame_time));
        let mut performer = self.performer(&options.layer)?;
        let recorded = posewright_puppet::record(&mut performer, take, frame_time, under.map_or(0.0, Clip::duration))?;
        let clip = recorded.clip.with_file_space(self.character.file_space());
        Ok(Recording { clip: clip.with_character(Some(self.character.clone()))?, notes: recorded.notes })
    }

    fn fit(&self, clip: &Clip) -> Result<Clip, Error> {
        let skeleton = self.character.skeleton();
        match posewright_puppet::fit_clip(clip, skeleton) {
            Some(clip) => Ok(clip),
            None if [skeleton, clip.skeleton()].iter().all(|skeleton| skeleton.is_humanoid()) => {
                Ok(crate::retarget(clip, &self.character, &Default::default())?.clip)
            }
            None => {
                let message = "the clip to play is on another skeleton, and only humanoids can share motion; give a \
                               clip or a recording of the puppet's own character";
                Err(Error::new(ErrorKind::Motion, message))
            }
        }
    }
}

/// Opens a puppet by a built-in name, from a `.toml` rig, or from a character's file, for which a rig is proposed.
///
/// `read` says how to read the character. A rig may name any file, so a stranger's should go to [`Puppet::new`].
pub fn load_puppet(source: impl AsRef<Path>, read: &ReadOptions) -> Result<Puppet, Error> {
    let source = source.as_ref();
    if source.extension().is_none() {
        return Puppet::built_in(&source.to_string_lossy()).map_err(|error| Error::usage(advice(source, error)));
    }
    if !has_extension(source, &["toml"]) {
        let (character, notes) = open_character(source, read)?;
        let rig = Rig::from_toml(&propose_rig(&character, &source.to_string_lossy(), read.unit))?;
        let clips = load_clips(&rig, Some(source), Path::new(""), read)?;
        return Ok(Puppet { notes, ..Puppet::new(character, rig, clips)? });
    }
    open_rig(source, read.clone()).map_err(|error| error.in_file(source))
}

fn advice(source: &Path, error: Error) -> String {
    match suggest::nearest(&source.to_string_lossy(), Puppet::BUILT_IN.iter().copied()) {
        Some(nearest) => format!("no puppet `{}` is built in; did you mean `{nearest}`?", source.display()),
        None => format!("{error}, a .toml rig or a character's file"),
    }
}

fn open_rig(path: &Path, mut read: ReadOptions) -> Result<Puppet, Error> {
    let (rig, folder) = (Rig::from_toml(&read_settings(path)?)?, path.parent().unwrap_or(Path::new("")));
    let nameless = || Error::input("the rig names no character; begin it with character = \"robot\", or a file's path");
    let name = rig.character().ok_or_else(nameless)?;
    read.unit = read.unit.or(rig.unit());
    if Path::new(name).extension().is_none() {
        let puppet = Puppet::built_in(name).map_err(|error| Error::input(advice(Path::new(name), error)))?;
        let clips = load_clips(&rig, None, folder, &read)?;
        return puppet.with_rig(rig, clips);
    }
    let file = folder.join(name);
    let (character, notes) = open_character(&file, &read)?;
    let clips = load_clips(&rig, Some(&file), folder, &read)?;
    Ok(Puppet { notes, ..Puppet::new(character, rig, clips)? })
}

fn open_character(path: &Path, read: &ReadOptions) -> Result<(Character, Vec<Note>), Error> {
    let (character, mut notes) = crate::character::load_noted_character(path, read)?;
    // The clip that was read with it is not played.
    notes.retain(|note| note.is_guess && !note.guesses(Setting::Clip));
    Ok((character, notes))
}

fn load_clips(rig: &Rig, character: Option<&Path>, folder: &Path, read: &ReadOptions) -> Result<Vec<Clip>, Error> {
    let load = |entry: &ClipEntry| {
        let (path, mut read) = match (&entry.file, character) {
            (Some(file), _) => (folder.join(file), ReadOptions::default()),
            (None, Some(character)) => (character.to_owned(), read.clone()),
            (None, None) => return Err(Error::input("a built-in character has no clips; give this one a `file`")),
        };
        read.clip.clone_from(&entry.name);
        load_clip(&path, &read)
    };
    let blame = |entry: &ClipEntry, error| Error::input(format!("line {}: {error}", entry.line)).at_line(entry.line);
    rig.clips().iter().map(|entry| load(entry).map_err(|error| blame(entry, error))).collect()
}

/// A first rig for `character`, as commented TOML, from its skeleton's chains and its clips' names.
///
/// The rig gives `path` as the character's file, and `unit` as the one that it was read with.
pub fn propose_rig(character: &Character, path: &str, unit: Option<f32>) -> String {
    let (skeleton, meshes) = (character.skeleton(), character.meshes());
    let (clips, morphs) = (character.clip_names(), character.morph_names());
    posewright_puppet::propose_rig(&Subject { path, unit, skeleton, meshes, clips, morphs })
}

/// How a performance is recorded.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RecordOptions {
    /// What it lies over.
    pub layer: Layer,
    /// Frames a second. With none, the take's own rate is kept, or the usual rate nearest an uneven one.
    pub fps: Option<f64>,
}

/// A puppet's performance.
#[derive(Debug, Clone)]
pub struct Recording {
    clip: Clip,
    notes: Vec<Note>,
}

impl Recording {
    /// The performance as an ordinary clip on the puppet's character, with curves for its morphs and scales.
    pub fn clip(&self) -> &Clip {
        &self.clip
    }

    /// Warnings, such as of a feature that the rig binds and the take lacks.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Writes its clip, as [`save_clip`](crate::save_clip) does.
    pub fn save(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<(), Error> {
        crate::save::save_clip_with(&self.clip, path, options)
    }

    /// As [`save`](Self::save), to memory or a socket.
    pub fn write(&self, format: Format, options: &SaveOptions, out: &mut dyn Write) -> Result<(), Error> {
        crate::save::write_clip(&self.clip, format, options, out)
    }
}
