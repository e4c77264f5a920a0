//! What was read, or what a step made of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use posewright_core::{Clip, Note, Take};
use posewright_edit::{BlendOutcome, Cycle, Registration, Scaled, Shot, Spectrum, Transition, Warped};
use posewright_formats::{Character, Loaded, Motion};
use posewright_puppet::{Features, HandTracks};
use posewright_repair::Repaired;
use posewright_vision::Tracks;

use super::clock::SourceClock;

use super::read::Read;
use crate::Error;
use crate::preview::Drawing;
use crate::save::ClipSet;

/// Where motion came from, before any step.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Origin {
    /// Its file, unless it was made in memory.
    pub file: Option<PathBuf>,
    /// How that was read.
    pub read: Read,
    /// The id of the person who was read, and their number in the file from one.
    pub person: Option<(String, usize)>,
    /// The id of everyone in the file.
    pub people: Vec<String>,
    /// What was guessed or odd in reading it.
    pub notes: Vec<Note>,
    /// What the tracker saw, if it is a video.
    pub(crate) tracks: Option<Arc<Tracks>>,
}

/// A blend, and how it came about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Blended {
    /// The result.
    pub clip: Clip,
    /// How the clips were matched.
    pub registration: Arc<Registration>,
    /// Each clip's weight, unless they change with time.
    pub weights: Option<Vec<f32>>,
    /// How near each goal came.
    pub goals: Vec<BlendOutcome>,
    /// Each clip's file.
    pub files: Vec<Option<PathBuf>>,
}

/// A hand that was followed.
#[derive(Debug, Clone)]
pub struct Hand {
    /// Its fingertips or landmarks.
    pub tracks: HandTracks,
    /// What drives a puppet, in each frame.
    pub features: Vec<Features>,
}

/// A result, with all that its operation says of it.
#[derive(Debug, Clone)]
#[allow(missing_docs, clippy::large_enum_variant)] // Each is made once, and shared.
#[non_exhaustive]
pub enum Made {
    /// A file that has not been read, as the first step reads it in its own way.
    Unread,
    Motion(Motion),
    Repaired(Arc<Repaired>),
    Scaled(Scaled),
    Warped(Warped),
    Blended(Blended),
    Joined(Transition),
    Looped(Cycle),
    Spectrum(Spectrum),
    Hand(Hand),
    Picture(Drawing),
    Shot(Shot),
    Set(ClipSet),
}

/// What was read, or what a step made of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The result.
    pub made: Made,
    /// The guesses and warnings of this step alone.
    pub notes: Vec<Note>,
    /// Where it all started.
    pub origin: Arc<Origin>,
    /// The latest repair or solve on the way here.
    pub repair: Option<Arc<Repaired>>,
    /// How its seconds and metres stand to its source's.
    pub clock: SourceClock,
    pub(super) is_repaired: bool,
    /// Whether other clips have been joined to it, so that its clock is its own and no longer its source's.
    pub(super) is_joined: bool,
    id: u64,
}

impl Outcome {
    /// A start for steps.
    pub fn new(made: Made, origin: Origin) -> Self {
        let repair = if let Made::Repaired(repaired) = &made { Some(repaired.clone()) } else { None };
        Self {
            made,
            notes: origin.notes.clone(),
            origin: Arc::new(origin),
            repair,
            clock: SourceClock::default(),
            is_repaired: false,
            is_joined: false,
            id: next_id(),
        }
    }

    /// What was read from `file`.
    pub(crate) fn of_source(loaded: Loaded, file: PathBuf, read: Read, tracks: Option<Arc<Tracks>>) -> Self {
        let place = loaded.people.iter().position(|id| Some(id) == loaded.person.as_ref());
        let person = loaded.person.zip(place.map(|place| place + 1));
        let origin = Origin { file: Some(file), read, person, people: loaded.people, notes: loaded.notes, tracks };
        Self::new(Made::Motion(loaded.motion), origin)
    }

    /// What a step made of this one.
    pub(super) fn then(&self, made: Made, notes: Vec<Note>) -> Self {
        let repair = if let Made::Repaired(repaired) = &made { Some(repaired) } else { self.repair.as_ref() }.cloned();
        let mut next = Self {
            made,
            notes,
            origin: self.origin.clone(),
            repair,
            clock: self.clock,
            is_repaired: self.is_repaired,
            is_joined: self.is_joined,
            id: next_id(),
        };
        if let (Ok(before), Ok(after)) = (self.clip(), next.clip()) {
            next.clock = self.clock.through(before, after);
        }
        next
    }

    /// As [`Self::then`], for a step that has nothing to say.
    pub(super) fn then_clip(&self, clip: Clip) -> Arc<Self> {
        Arc::new(self.then(Made::Motion(Motion::Clip(clip)), Vec::new()))
    }

    /// A number that no other result in this process has.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Whether any step on the way here was a repair, and not only a solve.
    pub fn is_repaired(&self) -> bool {
        self.is_repaired
    }

    /// Its points, if it holds points.
    pub fn take(&self) -> Option<&Take> {
        if let Made::Motion(Motion::Take(take)) = &self.made { Some(take) } else { None }
    }

    /// Its clip.
    pub fn clip(&self) -> Result<&Clip, Error> {
        let found = match &self.made {
            Made::Motion(Motion::Clip(clip)) => return Ok(clip),
            Made::Repaired(repaired) => return Ok(&repaired.clip),
            Made::Scaled(scaled) => return Ok(&scaled.clip),
            Made::Warped(warped) => return Ok(&warped.clip),
            Made::Blended(blended) => return Ok(&blended.clip),
            Made::Joined(joined) => return Ok(&joined.clip),
            Made::Looped(cycle) => return Ok(&cycle.clip),
            Made::Shot(shot) => return Ok(&shot.clip),
            Made::Set(_) => "a set of clips, which can only be written",
            Made::Motion(Motion::Take(_)) => "points, which must be solved or repaired first",
            Made::Picture(_) => "a picture",
            Made::Spectrum(_) => "a spectrum",
            Made::Hand(_) | Made::Unread => "a hand, which must perform first",
        };
        Err(self.blame(Error::usage(format!("a clip is needed, and this is {found}"))))
    }

    /// Its points or its clip.
    pub fn motion(&self) -> Result<Motion, Error> {
        self.take().map_or_else(|| self.clip().cloned().map(Motion::Clip), |take| Ok(Motion::Take(take.clone())))
    }

    /// The character that its clip is on.
    pub fn character(&self) -> Option<&Character> {
        self.clip().ok()?.character()
    }

    /// The name of its file, by which a picture or a report refers to it.
    pub fn label(&self) -> String {
        let name = self.origin.file.as_ref().and_then(|file| file.file_name());
        name.map_or("motion".into(), |name| name.to_string_lossy().into_owned())
    }

    /// Names its file in `error`, unless that names another.
    pub(crate) fn blame(&self, error: Error) -> Error {
        self.origin.file.iter().fold(error, Error::in_file)
    }
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
