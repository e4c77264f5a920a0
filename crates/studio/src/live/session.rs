//! What a page's socket talks to. It outlives the socket, and its recording the program, so neither's end loses a frame.

use std::fs;
use std::path::Path;

use posewright::Error;
use posewright_formats::Format;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::spool::{self, Spool};
use super::wire::{self, Command, WireFrame};
use crate::listing::document;
use crate::recordings::{Ending, Performance, keep};
use crate::studio::Studio;

/// Two hours at 60 frames a second.
const MOST_FRAMES: u32 = 432_000;

/// Capture or the puppet.
pub(super) trait Stage: Sized + Send + 'static {
    type Settings: DeserializeOwned;
    /// What its route and its spools call it.
    const NAME: &str;
    /// What to say of a recording in which no frame showed the performer.
    const NOBODY: &str;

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

    /// The pose to show, and the frame's line for a spool.
    fn step(&mut self, frame: &WireFrame) -> Result<(Value, Value), Error>;

    /// The header of a new recording's spool. It may name the `character` that the take is to go on.
    fn begin(&mut self) -> Result<Value, Error>;

    /// Learns again, from each line of an interrupted recording in turn, what it had learned of the performer.
    fn replay(&mut self, _line: &Value) {}

    /// The file of a recording.
    fn develop(studio: &Studio, spool: &Path, header: &Value) -> Result<(Format, Vec<u8>), Error>;
}

pub(super) struct Session<S: Stage> {
    studio: Studio,
    stage: S,
    /// The open recording, with the page's token for it.
    take: Option<(String, Spool)>,
    /// The last reply about a recording that gave no take, to give again if the connection dropped before the page heard.
    last_loss: Value,
    /// The last complaint about a frame, which is not repeated thirty times a second.
    complaint: Option<String>,
}

pub(super) fn problem(text: impl std::fmt::Display) -> Value {
    json!({ "type": "problem", "text": text.to_string() })
}

/// Numbers as the page takes them, to a hundredth of a millimetre. What is not finite is null.
pub(super) fn brief(numbers: impl IntoIterator<Item = f32>) -> Value {
    numbers.into_iter().map(|number| (f64::from(number) * 1e5).round() / 1e5).collect()
}

/// Makes a take of a spool. With no `cut`, the page has not finished it, so the spool stays for the rest.
pub(super) fn save<S: Stage>(studio: &Studio, token: &str, spool: Spool, cut: Option<f64>) -> Result<(), Error> {
    let (path, header, shows_anyone) = (spool.path.clone(), spool.header.clone(), spool.shows_anyone());
    let length = path.metadata().map_err(|error| spool::failure(&path, error))?.len();
    let ending = cut.map_or(Ending::Interrupted(length), |cut| Ending::Finished(spool.trim(cut)));
    // On Windows, its lock would keep us from reading.
    drop(spool);
    if shows_anyone {
        let (name, character) = (header["name"].as_str().unwrap_or_default(), header["character"].as_str());
        let add = |(format, bytes)| Ok(keep(studio, Performance { token, name, format, bytes, character, ending })?);
        let kept =
            |error| Error::output(format!("{error}\nThe recording is safe, and opens when the studio next starts."));
        S::develop(studio, &path, &header).and_then(add).map_err(kept)?;
    }
    if cut.is_some() || !shows_anyone {
        _ = fs::remove_file(path);
    }
    if shows_anyone || cut.is_none() { Ok(()) } else { Err(Error::input(S::NOBODY)) }
}

impl<S: Stage> Session<S> {
    pub fn new(studio: Studio) -> Result<Self, Error> {
        Ok(Self { studio, stage: S::new()?, take: None, last_loss: Value::Null, complaint: None })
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
            Ok(Command::Begin { take, .. }) if self.is_open(&take) => Vec::new(),
            Ok(Command::Begin { take, name, first }) => {
                let reply = self.begin(&take, &name, first);
                reply.unwrap_or_else(|error| Some(self.lose(&take, error))).into_iter().collect()
            }
            Ok(Command::Finish { take, cut }) if self.is_open(&take) => self.conclude(cut).into_iter().collect(),
            Ok(Command::Finish { take, .. }) => {
                vec![
                    self.outcome_of(&take)
                        .unwrap_or_else(|| self.lose(&take, "The studio knows of no such recording.")),
                ]
            }
            Ok(Command::Discard { take }) => self.discard(&take).err().map(problem).into_iter().collect(),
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
        let (take, kept) = self.take.as_ref().map(|(token, spool)| (token, spool.next)).unzip();
        replies.push(json!({ "type": "pose", "take": take, "kept": kept, "pose": pose.ok() }));
        replies
    }

    fn step(&mut self, bytes: &[u8], replies: &mut Vec<Value>) -> Result<Value, Error> {
        let frame = wire::decode_frame(bytes).map_err(Error::input)?;
        let Some(((_, spool), number)) = self.take.as_mut().zip(frame.number) else {
            return Ok(self.stage.step(&frame)?.0);
        };
        if number < spool.next {
            return Ok(Value::Null);
        }
        spool.next = number + 1;
        let (pose, line) = self.stage.step(&frame)?;
        let stop = match spool.push(number, frame.time, line) {
            Err(error) => Some(error.to_string()),
            Ok(()) => (spool.count >= MOST_FRAMES).then(|| "it is as long as one can be".into()),
        };
        if let Some(reason) = stop {
            replies.push(problem(format!("The recording has stopped: {reason}")));
            replies.extend(self.conclude(0.0));
        }
        Ok(pose)
    }

    fn is_open(&self, token: &str) -> bool {
        self.take.as_ref().is_some_and(|(open, _)| open == token)
    }

    /// What became of a recording that has ended, in this run of the studio or an earlier one.
    fn outcome_of(&self, token: &str) -> Option<Value> {
        if self.last_loss["take"] == token {
            return Some(self.last_loss.clone());
        }
        let work = self.studio.store.work();
        let chain = work.project.chain(work.extras.recordings.get(token)?.clip.as_ref())?;
        Some(json!({ "type": "recorded", "take": token, "document": document(&self.studio, &work, chain) }))
    }

    fn lose(&mut self, token: &str, text: impl std::fmt::Display) -> Value {
        self.last_loss = json!({ "type": "lost", "take": token, "text": text.to_string() });
        self.last_loss.clone()
    }

    /// Opens a recording, or goes on with one that an earlier studio began. `first` is the first frame that is to come.
    fn begin(&mut self, token: &str, name: &str, first: u32) -> Result<Option<Value>, Error> {
        let path = spool::path_of(&self.studio, token);
        let is_resumed = path.exists();
        if let Some(outcome) = self.outcome_of(token).filter(|_| !is_resumed) {
            return Ok(Some(outcome));
        }
        self.conclude(0.0);
        let spool = Spool::open(path, |line| self.stage.replay(line))?;
        let mut spool = spool.ok_or_else(|| Error::input("Another studio is making this recording."))?;
        if spool.header.is_null() {
            let mut header = self.stage.begin()?;
            (header["stage"], header["name"]) = (json!(S::NAME), json!(name));
            spool.begin(header)?;
        }
        self.take = Some((token.into(), spool));
        let elsewhere = "This recording began in another project, which has its start. The rest comes here.";
        Ok((first > 0 && !is_resumed).then(|| problem(elsewhere)))
    }

    fn conclude(&mut self, cut: f64) -> Option<Value> {
        let (token, spool) = self.take.take()?;
        match save::<S>(&self.studio, &token, spool, Some(cut)) {
            Ok(()) => {
                self.last_loss = Value::Null;
                self.outcome_of(&token)
            }
            Err(error) => Some(self.lose(&token, error)),
        }
    }

    /// A take that was made of its start, when it was interrupted, is closed.
    fn discard(&mut self, token: &str) -> Result<(), Error> {
        let Some((_, spool)) = self.take.take_if(|(open, _)| open == token) else { return Ok(()) };
        _ = fs::remove_file(&spool.path);
        Ok(self.studio.store.change(|work| {
            let start = work.extras.recordings.get(token).map(|recorded| recorded.clip.clone());
            work.extras.closed.extend(start);
            Ok(())
        })?)
    }
}

/// A studio that is stopped in the middle of a recording still writes what it has.
impl<S: Stage> Drop for Session<S> {
    fn drop(&mut self) {
        if let Some((token, spool)) = self.take.take() {
            _ = save::<S>(&self.studio, &token, spool, None);
        }
    }
}
