//! A file to write, and the writing of it.

use std::path::{Path, PathBuf};

use posewright_core::paths::has_extension;
use posewright_core::paths::resolved;
use posewright_core::{Note, Remedy, Setting};
use posewright_formats::{Character, Format, Motion, losses};
use posewright_puppet::HandTracks;
use posewright_repair::Repaired;
use serde::{Deserialize, Serialize};

use crate::overwrite::spare;
use crate::preview::{Figure, save_preview};
use crate::save::{self, SaveOptions};
use crate::step::{Made, Outcome, Preview};
use crate::{Error, frequency, hand, own_form, track};

/// A file to write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// The clip or the source that it is made of.
    pub from: PathBuf,
    /// Its path, whose extension gives the format.
    pub file: PathBuf,
    /// What it holds.
    #[serde(default, skip_serializing_if = "Content::is_result")]
    pub what: Content,
    /// How it is written.
    #[serde(flatten)]
    pub write: SaveOptions,
}

impl Output {
    /// Whether points must be solved for it. A table holds them as they are.
    pub(super) fn needs_clip(&self) -> bool {
        self.what.is_result() && !matches!(Format::of_path(&self.file), Some(Format::Csv | Format::Trc))
    }
}

/// What an output holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// What the last step made: motion, a spectrum, a picture or a hand's features.
    #[default]
    Result,
    /// The source's file again, with its points repaired.
    OwnForm,
    /// What the latest repair replaced, and why.
    Report,
    /// A picture of the latest repair's input and result, and of what later steps made of it.
    Preview,
    /// What was seen in a video: a body's landmarks, or a hand's markers.
    Tracks,
    /// Where the cameras of the latest repair stood, and their lenses.
    Calibration,
}

/// What was written for an output.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Written {
    /// The file, and then any that goes with it.
    pub files: Vec<PathBuf>,
    /// What it lacks.
    pub notes: Vec<Note>,
}

impl Content {
    fn is_result(&self) -> bool {
        *self == Self::Result
    }

    /// Writes this of `outcome` to `path`. It replaces none of `inputs` unless `write` allows that.
    pub fn write(
        self,
        outcome: &Outcome,
        path: &Path,
        write: &SaveOptions,
        inputs: &dyn Fn() -> Vec<PathBuf>,
        progress: &dyn Fn(f32),
    ) -> Result<Written, Error> {
        let mut written = Written { files: vec![path.into()], notes: Vec::new() };
        written.files.extend(own_form::states_beside(path).filter(|_| self == Self::OwnForm));
        if !(self.is_result() && outcome.character().is_some_and(|character| save::is_own_file(character, path))) {
            written.files.iter().try_for_each(|file| spare(file, write.overwrite, inputs))?;
        }
        match (self, &outcome.made) {
            (Self::Result, Made::Spectrum(spectrum)) => frequency::save_spectrum(spectrum, &outcome.label(), path)?,
            (Self::Result, Made::Picture(drawing)) => save_preview(drawing, path, progress)?,
            (Self::Result, Made::Set(set)) => save::save_set(set, path)?,
            (Self::Result, Made::Hand(hand)) => hand::save_features(&hand.features, path)?,
            (Self::Result, _) if is_film(path) => save_preview(&Preview::default().of_one(outcome)?, path, progress)?,
            (Self::Result, Made::Motion(points @ Motion::Take(_))) => save::save(points, path)?,
            (Self::Result, _) => written.notes = write_clip(outcome, path, write)?,
            (Self::OwnForm, _) => write_own_form(outcome, path)?,
            (Self::Report, _) => save::save_report(repair_of(outcome)?.checked_report(), &outcome.label(), path)?,
            (Self::Calibration, _) => match &repair_of(outcome)?.report.views[..] {
                [] => return Err(Error::usage("only a take of several views has a calibration")),
                views => crate::output::write_whole(path, |out| posewright_formats::write_calibration(views, out))?,
            },
            (Self::Preview, _) => {
                save_preview(&Preview::default().of_figures(figures(outcome)?, outcome), path, progress)?
            }
            (Self::Tracks, Made::Hand(hand)) if let HandTracks::Markers(tips) = &hand.tracks => {
                hand::save_tracks(tips, path)?;
            }
            (Self::Tracks, _)
                if let Some((tracks, person)) = outcome.origin.tracks.as_ref().zip(outcome.origin.person.as_ref()) =>
            {
                track::save_landmarks(tracks, person.1 - 1, path)?;
            }
            (Self::Tracks, _) => return Err(outcome.blame(Error::usage("only a video has tracks to write"))),
        }
        Ok(written)
    }
}

/// Motion that is written under such a name is drawn.
pub(super) fn is_film(path: &Path) -> bool {
    has_extension(path, &["mp4"])
}

fn write_clip(outcome: &Outcome, path: &Path, write: &SaveOptions) -> Result<Vec<Note>, Error> {
    let clip = outcome.clip()?;
    if write.keep_clips && clip.character().is_some_and(Character::is_resized) {
        let problem = "a character's own clips do not suit its new size";
        return Err(Error::usage(problem).with(Remedy::LeaveOut(Setting::KeepClips)));
    }
    let is_fbx = Format::of_path(path) == Some(Format::Fbx);
    let joins_own = write.goes_into_own_file(clip, path);
    match &outcome.made {
        Made::Repaired(repaired) => save::save_repaired_with(repaired, path, write)?,
        _ => save::save_clip_with(clip, path, write)?,
    }
    let mut notes = Format::of_path(path).map_or(Vec::new(), |format| losses(clip, clip.character(), format));
    let Some(character) = clip.character().filter(|_| save::holds_many_clips(path) || is_fbx) else { return Ok(notes) };
    let files = character.file().zip(outcome.origin.file.as_ref());
    let was_read = files.is_some_and(|(own, read)| resolved(own) == resolved(read));
    if joins_own && was_read {
        let note = Note::warning("the clip that was read is kept, and the result is the file's last clip");
        notes.push(note.with(Remedy::Give(Setting::Overwrite)));
    } else if !(joins_own || write.keep_clips) {
        notes.extend(left_out(character, character.clip_names().len().saturating_sub(was_read.into()), is_fbx));
    }
    Ok(notes)
}

fn left_out(character: &Character, clips: usize, is_fbx: bool) -> Option<Note> {
    let note = Note::warning(match clips {
        0 => return None,
        1 => "one of the character's own clips is left out".into(),
        count => format!("{count} of the character's own clips are left out"),
    });
    let can_keep = (is_fbx || character.is_gltf()) && !character.is_resized();
    Some(if can_keep { note.with(Remedy::Give(Setting::KeepClips)) } else { note })
}

fn repair_of(outcome: &Outcome) -> Result<&Repaired, Error> {
    outcome.repair.as_deref().ok_or_else(|| Error::usage("this output tells of a repair, and no step before it is one"))
}

fn write_own_form(outcome: &Outcome, path: &Path) -> Result<(), Error> {
    let (Made::Repaired(repaired), Some(file)) = (&outcome.made, &outcome.origin.file) else {
        return Err(Error::usage("only a file whose last step is a repair can be written in its own form"));
    };
    let person = outcome.origin.person.as_ref().map(|person| person.0.clone());
    own_form::save_in_own_form(repaired, file, &outcome.origin.read.options_for(person)?, path).map(drop)
}

fn figures(outcome: &Outcome) -> Result<Vec<Figure>, Error> {
    let repaired = repair_of(outcome)?;
    let mut figures =
        vec![Figure::before("before", repaired, outcome.origin.file.as_deref())?, Figure::after("after", repaired)];
    figures.splice(1..1, Figure::over_other_views(repaired));
    match (&outcome.made, outcome.character()) {
        (Made::Repaired(_), _) => {}
        (_, Some(character)) => figures.push(Figure::of_character("character", outcome.clip()?, character)),
        (_, None) => figures.push(Figure::of_clip("result", outcome.clip()?)),
    }
    Ok(figures)
}
