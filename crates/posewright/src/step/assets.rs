//! What a step is applied with, besides its input.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_formats::Character;

use super::memo::Memo;
use super::outcome::Outcome;
use super::values::Unit;
use crate::Error;

/// Something that a step names. Each variant says which type stands for it among the [`Assets`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need<'a> {
    /// An [`Outcome`] that holds a clip.
    Clip(&'a Path),
    /// An [`Outcome`] that holds points or a clip.
    Motion(&'a Path),
    /// A [`Target`], under a humanoid map if one is named.
    Character(&'a Path, Option<&'a Path>),
    /// A [`Library`](crate::Library).
    Library(&'a Path),
    /// A [`Prior`](posewright_prior::Prior).
    Prior(&'a Path),
    /// A [`KeysFile`](super::KeysFile).
    Keys(&'a Path),
    /// A [`FloorPath`](super::FloorPath).
    Path(&'a Path),
    /// A [`Calibration`](super::Calibration).
    Calibration(&'a Path),
    /// A [`FaceFile`](super::FaceFile).
    Face(&'a Path),
    /// The [`PathBuf`] of a file that holds sound.
    Sound(&'a Path),
    /// A [`Puppet`](crate::Puppet), whose character's file is in this unit if one is given.
    Puppet(&'a Path, Option<Unit>),
}

impl<'a> Need<'a> {
    /// What the step calls it.
    pub fn name(self) -> &'a Path {
        let (Self::Clip(name)
        | Self::Motion(name)
        | Self::Character(name, _)
        | Self::Library(name)
        | Self::Prior(name)
        | Self::Keys(name)
        | Self::Face(name)
        | Self::Sound(name)
        | Self::Calibration(name)
        | Self::Path(name)
        | Self::Puppet(name, _)) = self;
        name
    }
}

/// A character to put motion on.
#[derive(Debug, Clone)]
pub struct Target {
    /// The character.
    pub character: Character,
    /// Whether the user gave its humanoid map, which may then leave bones out.
    pub is_mapped: bool,
    /// Its file, as the user named it.
    pub file: Option<PathBuf>,
}

/// A value for each of a step's needs.
pub struct Assets<'a> {
    values: Vec<(PathBuf, Arc<dyn Any + Send + Sync>)>,
    /// Told what is being done, and the share of it that is done.
    pub(super) progress: &'a dyn Fn(&'static str, f32),
    /// Keeps the slow part of a step for a later one that differs only in the rest.
    pub(super) memo: &'a Memo,
}

impl<'a> Assets<'a> {
    /// With no values yet. `progress` is told what is being done, and the share of it that is done.
    pub fn new(memo: &'a Memo, progress: &'a dyn Fn(&'static str, f32)) -> Self {
        Self { values: Vec::new(), progress, memo }
    }

    /// Lets `value` stand for the need that is called `name`.
    pub fn insert(&mut self, name: impl Into<PathBuf>, value: Arc<dyn Any + Send + Sync>) {
        self.values.push((name.into(), value));
    }

    /// `input`, and then the motion of each of `others`.
    pub(super) fn sources<'b>(&'b self, input: &'b Outcome, others: &[PathBuf]) -> Result<Vec<&'b Outcome>, Error> {
        std::iter::once(Ok(input)).chain(others.iter().map(|name| self.get(name))).collect()
    }

    pub(super) fn get<T: Any>(&self, name: &Path) -> Result<&T, Error> {
        let mut named = self.values.iter().filter(|(known, _)| known == name);
        let found = named.find_map(|(_, value)| value.downcast_ref());
        found.ok_or_else(|| Error::usage(format!("nothing was given for `{}`", name.display())))
    }
}

/// What each kind of step does. [`Step`](super::Step) documents the methods.
pub(super) trait Operation {
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    fn needs(&self) -> Vec<Need<'_>> {
        Vec::new()
    }

    fn needs_clip(&self) -> bool {
        true
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error>;

    fn apply_together(&self, people: &[Arc<Outcome>], assets: &Assets) -> Result<Vec<Arc<Outcome>>, Error> {
        people.iter().map(|person| self.apply(person, assets)).collect()
    }
}
