//! A face from another capture, and other names for its expressions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_core::{Note, Property, face};
use posewright_formats::{Format, Motion};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::require;
use super::outcome::{Made, Outcome};
use crate::Error;

/// Gives a clip the face of another capture, or gives its expressions the names that a character has for them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Face"))]
#[non_exhaustive]
pub struct Face {
    /// The face: Live Link Face's .csv, MediaPipe's blendshapes as .json, a video, or a clip that has one
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub from: Option<PathBuf>,
    /// When in the clip it starts, in seconds. Below zero, its start is cut off
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t, allow_hyphen_values = true))]
    pub at: f64,
    /// The character's morph for an expression, as jawOpen=MouthOpen, or jawOpen=MouthOpen*0.5 for half of it
    #[cfg_attr(feature = "clap", arg(long, value_name = "EXPRESSION=MORPH", value_delimiter = ','))]
    pub morph: Vec<String>,
}

/// A face as it was read, with the guesses and warnings.
#[derive(Debug, Clone)]
pub struct FaceFile(posewright_formats::Face, Vec<Note>);

impl FaceFile {
    /// Reads any file that has a face.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut notes = Vec::new();
        if matches!(Format::of_path(path), Some(Format::Csv | Format::Json)) {
            let face =
                posewright_formats::contents(path).and_then(|bytes| posewright_formats::read_face(&bytes, &mut notes));
            return Ok(Self(face.map_err(|error| Error::from(error).in_file(path))?, notes));
        }
        let (times, weights) = match crate::load(path, &Default::default())?.motion {
            Motion::Take(take) => (take.times().to_vec(), take.face().clone()),
            Motion::Clip(clip) => (
                (0..clip.frame_count()).map(|frame| frame as f64 * clip.frame_time()).collect(),
                clip.weights().map(|(name, weights)| (name.into(), weights.to_vec())).collect(),
            ),
        };
        if weights.is_empty() {
            return Err(
                Error::input("there is no face in this; a video needs one that is 60 pixels high").in_file(path)
            );
        }
        Ok(Self(posewright_formats::Face { times, weights }, notes))
    }
}

impl Face {
    /// Each expression, its morph and the morph's share.
    fn renamings(&self) -> Result<Vec<(&str, &str, f32)>, Error> {
        fn parse(text: &str) -> Option<(&str, &str, f32)> {
            let (from, to) = text.split_once('=')?;
            let (to, share) =
                to.rsplit_once('*').map_or(Some((to, 1.0)), |(to, share)| Some((to, share.trim().parse().ok()?)))?;
            f32::is_finite(share).then_some((from.trim(), to.trim(), share))
        }
        let refusal = |text| Error::usage(format!("`{text}` names no morph; write it as jawOpen=MouthOpen"));
        self.morph.iter().map(|text| parse(text).ok_or_else(|| refusal(text))).collect()
    }
}

impl Operation for Face {
    fn check(&self) -> Result<(), Error> {
        require(self.from.is_some() || !self.morph.is_empty(), "name a face to add, or a morph for an expression")?;
        require(self.at.is_finite(), "the face's start must be a number of seconds")?;
        self.renamings().map(drop)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.from.iter().map(|file| Need::Face(file)).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (mut clip, mut notes, renamings) = (input.clip()?.clone(), Vec::new(), self.renamings()?);
        let mut curves = clip.curves().clone();
        curves.retain(|property, _| !matches!(property, Property::Weight(_)));
        if let Some(name) = &self.from {
            let FaceFile(face, guesses) = assets.get(name)?;
            let times: Vec<f64> = face.times.iter().map(|time| time - face.times[0] + self.at).collect();
            require(
                self.at < clip.duration() && times.last() >= Some(&0.0),
                "the face lies wholly outside the clip; start it at another time",
            )?;
            clip = posewright_repair::with_face(clip.with_curves(curves.clone())?, &times, &face.weights, false)?;
            notes.extend(guesses.iter().cloned());
        }
        if let Some((name, ..)) = renamings.iter().find(|row| clip.weights().all(|(name, _)| name != row.0)) {
            let known = clip.weights().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!("the clip has no expression `{name}`, among [{known}]")));
        }
        let renamed = face::summed(clip.weights(), |name| {
            let morphs: Vec<_> =
                renamings.iter().filter(|row| row.0 == name).map(|row| (row.1.to_owned(), row.2)).collect();
            if morphs.is_empty() { vec![(name.to_owned(), 1.0)] } else { morphs }
        });
        curves.extend(renamed.into_iter().map(|(name, weights)| (Property::Weight(name), weights.into())));
        let mut clip = clip.with_curves(curves)?;
        if let Some(character) = clip.character().cloned() {
            clip = crate::character::with_gaze(clip, &character)?;
        }
        Ok(Arc::new(input.then(Made::Motion(Motion::Clip(clip)), notes)))
    }
}
