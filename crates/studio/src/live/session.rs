//! What a page's socket talks to. It outlives the socket, so that a dropped connection loses nothing.

use posewright::Error;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::wire::{self, Command, WireFrame};
use crate::Studio;
use crate::recipe::Trim;

/// Two hours at 60 frames a second.
const MOST_FRAMES: u32 = 432_000;
/// Less than this many seconds is no take, so a cut that would leave less is not made.
const SHORTEST_TAKE: f64 = 0.5;

/// Capture or the puppet.
pub(super) trait Stage: Sized + Send + 'static {
    type Settings: DeserializeOwned;
    type Reel: Reel;

    fn new() -> Result<Self, Error>;

    /// Takes as much of `settings` as it can, tells `problems` of the rest, and gives what the page is to draw.
    fn configure(
        &mut self,
        studio: &Studio,
        settings: Self::Settings,
        problems: &mut Vec<Error>,
    ) -> Result<Value, Error>;

    /// Forgets what it has learned of the performer.
    fn restart(&mut self) -> Result<(), Error>;

    /// The pose to show, and what a recording would keep of the frame.
    fn step(&mut self, frame: &WireFrame) -> Result<(Value, <Self::Reel as Reel>::Sample), Error>;

    /// Starts the recording that has this token.
    fn begin(&mut self, studio: &Studio, token: &str, name: &str) -> Result<Self::Reel, Error>;

    /// The id of the character that a new document is to wear.
    fn character(&self) -> Option<&str> {
        None
    }
}

/// A recording in progress.
pub(super) trait Reel: Send {
    type Sample;
    /// What to say of a recording in which no frame showed the performer.
    const NOBODY: &str;

    /// Adds a frame at `time`, which rises from zero, and says whether it shows the performer.
    fn push(&mut self, time: f64, sample: Self::Sample) -> Result<bool, Error>;

    /// Gives the page's `DocumentInfo`.
    fn save(self, studio: &Studio, name: &str) -> Result<Value, Error>;

    fn discard(self);
}

struct Take<R> {
    token: String,
    name: String,
    reel: R,
    /// The number of the first frame that this server was given, and of the next that it awaits.
    first: u32,
    next: u32,
    /// The times of the first frame and the latest, on the page's clock.
    span: Option<(f64, f64)>,
    /// When the performer was first and last seen, from the first frame.
    seen: Option<(f64, f64)>,
}

pub(super) struct Session<S: Stage> {
    studio: Studio,
    stage: S,
    take: Option<Take<S::Reel>>,
    /// The last recording's token and outcome, to give again if the connection dropped before the page heard.
    concluded: Option<(String, Value)>,
    /// The last complaint about a frame, which is not repeated thirty times a second.
    complaint: Option<String>,
}

pub(super) fn problem(text: impl std::fmt::Display) -> Value {
    json!({ "type": "problem", "text": text.to_string() })
}

impl<S: Stage> Session<S> {
    pub fn new(studio: Studio) -> Result<Self, Error> {
        Ok(Self { studio, stage: S::new()?, take: None, concluded: None, complaint: None })
    }

    /// The replies to a text message.
    pub fn command(&mut self, bytes: &[u8]) -> Vec<Value> {
        match wire::decode_command(bytes) {
            Err(error) => vec![problem(error)],
            Ok(Command::Settings { settings }) => {
                let mut problems = Vec::new();
                let scene = self.stage.configure(&self.studio, settings, &mut problems);
                let scene = scene.map_or_else(problem, |scene| json!({ "type": "scene", "scene": scene }));
                std::iter::once(scene).chain(problems.iter().map(problem)).collect()
            }
            Ok(Command::Restart) => self.stage.restart().err().map(problem).into_iter().collect(),
            Ok(Command::Begin { take, name, first }) => self.begin(take, name, first).into_iter().collect(),
            Ok(Command::Finish { take, cut }) if self.is_open(&take) => self.conclude(cut).into_iter().collect(),
            Ok(Command::Finish { take, .. }) => {
                vec![self.outcome_of(&take).unwrap_or_else(|| lost(&take, "The studio knows of no such recording."))]
            }
            Ok(Command::Discard { take }) => {
                if let Some(take) = self.take.take_if(|open| open.token == take) {
                    take.reel.discard();
                }
                Vec::new()
            }
        }
    }

    /// The replies to a binary message, one of which is always a `pose` that acknowledges it.
    pub fn frame(&mut self, bytes: &[u8]) -> Vec<Value> {
        let mut replies = Vec::new();
        let pose = self.step(bytes, &mut replies);
        let complaint = pose.as_ref().err().map(Error::to_string);
        if complaint != self.complaint {
            replies.extend(complaint.as_ref().map(problem));
            self.complaint = complaint;
        }
        let (take, kept) = self.take.as_ref().map(|take| (&take.token, take.next)).unzip();
        replies.push(json!({ "type": "pose", "take": take, "kept": kept, "pose": pose.ok() }));
        replies
    }

    fn step(&mut self, bytes: &[u8], replies: &mut Vec<Value>) -> Result<Value, Error> {
        let frame = wire::decode_frame(bytes).map_err(Error::input)?;
        let recorded = self.take.as_mut().zip(frame.number);
        let Some((take, number)) = recorded else { return Ok(self.stage.step(&frame)?.0) };
        if number < take.next {
            return Ok(Value::Null);
        }
        take.next = number + 1;
        let (pose, sample) = self.stage.step(&frame)?;
        let stop = match take.push(frame.time, sample) {
            Err(error) => Some(error.to_string()),
            Ok(()) => (take.next - take.first >= MOST_FRAMES).then(|| "it is as long as one can be".into()),
        };
        if let Some(reason) = stop {
            replies.push(problem(format!("The recording has stopped: {reason}")));
            replies.extend(self.conclude(0.0));
        }
        Ok(pose)
    }

    fn is_open(&self, token: &str) -> bool {
        self.take.as_ref().is_some_and(|take| take.token == token)
    }

    fn outcome_of(&self, token: &str) -> Option<Value> {
        self.concluded.as_ref().filter(|(known, _)| known == token).map(|(_, outcome)| outcome.clone())
    }

    fn begin(&mut self, token: String, name: String, first: u32) -> Option<Value> {
        if self.is_open(&token) {
            return None;
        }
        if let Some(outcome) = self.outcome_of(&token) {
            return Some(outcome);
        }
        self.conclude(0.0);
        match self.stage.begin(&self.studio, &token, &name) {
            Ok(reel) => {
                self.take = Some(Take { token, name, reel, first, next: first, span: None, seen: None });
                None
            }
            Err(error) => Some(lost(&token, error)),
        }
    }

    fn conclude(&mut self, cut: f64) -> Option<Value> {
        let take = self.take.take()?;
        let (token, trim) = (take.token.clone(), take.trim(cut));
        let outcome = match take.save(&self.studio).and_then(|document| self.dress(document, trim)) {
            Ok(document) => json!({ "type": "recorded", "take": token, "document": document }),
            Err(error) => lost(&token, error),
        };
        self.concluded = Some((token, outcome.clone()));
        Some(outcome)
    }

    /// Gives a new document its trim and its character, which the user can still change.
    fn dress(&self, described: Value, trim: Option<Trim>) -> Result<Value, Error> {
        let document = self.studio.document(described["id"].as_str().unwrap_or_default())?;
        let mut recipe = document.first_recipe();
        // Resampling may have moved the last frame.
        let seconds = described["seconds"].as_f64().unwrap_or_default();
        recipe.trim = trim.map(|trim| Trim { end: trim.end.min(seconds), ..trim });
        recipe.character = self.stage.character().filter(|id| self.studio.avatar(id).is_ok()).map(str::to_owned);
        let described = document.describe(&recipe);
        self.studio.keep_recipe(&document.id, recipe)?;
        Ok(described)
    }
}

/// A studio that is stopped in the middle of a recording still writes its file.
impl<S: Stage> Drop for Session<S> {
    fn drop(&mut self) {
        if let Some(take) = self.take.take() {
            drop(take.save(&self.studio));
        }
    }
}

fn lost(token: &str, text: impl std::fmt::Display) -> Value {
    json!({ "type": "lost", "take": token, "text": text.to_string() })
}

impl<R: Reel> Take<R> {
    /// A frame that is no later than the last is left out.
    fn push(&mut self, time: f64, sample: R::Sample) -> Result<(), Error> {
        if self.span.is_some_and(|(_, latest)| time <= latest) {
            return Ok(());
        }
        let start = self.span.map_or(time, |(start, _)| start);
        self.span = Some((start, time));
        let time = time - start;
        if self.reel.push(time, sample)? {
            self.seen = Some((self.seen.map_or(time, |(first, _)| first), time));
        }
        Ok(())
    }

    /// The seconds to keep, if that is not all: those with the performer in them, less the last `cut`.
    fn trim(&self, cut: f64) -> Option<Trim> {
        let ((start, end), (first, last)) = self.span.zip(self.seen)?;
        let ends = [last.min(end - start - cut), last];
        let last = ends.into_iter().find(|last| last - first >= SHORTEST_TAKE)?;
        (first > 0.0 || last < end - start).then_some(Trim { start: first, end: last })
    }

    fn save(self, studio: &Studio) -> Result<Value, Error> {
        if self.seen.is_some() {
            return self.reel.save(studio, &self.name);
        }
        self.reel.discard();
        let restarted = "The studio was restarted during a recording. What it had by then is in the recordings folder.";
        Err(Error::input(if self.first > 0 { restarted } else { R::NOBODY }))
    }
}
