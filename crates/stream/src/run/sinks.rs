//! Hands each frame to every output. One that fails does not stop the others.

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use posewright::{Character, Error, Landmark, Note};
use posewright_core::paths::has_extension;
use serde_json::{Map, Value};

use super::outlet::Outlet;
use crate::lines::LineWriter;
use crate::vmc::Relayed;
use crate::{BoneSpace, Given, Output, Recorded, Recorder, VmcSender};

/// Where frames go.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outputs {
    /// VMC receivers.
    pub vmc: Vec<SocketAddr>,
    /// The space of their rotations. With none, VMC that is not retargeted leaves as it came, and other motion is in
    /// the space [`BoneSpace::usual_for`] its avatar.
    pub bone_space: Option<BoneSpace>,
    /// Files and pipes for JSON lines.
    pub lines: Vec<File>,
    /// Waits for a slow reader of JSON lines, instead of giving it the newest frame.
    pub every_frame: bool,
    /// Recordings of the result.
    pub recordings: Vec<PathBuf>,
    /// Recordings of the input, unrepaired.
    pub raw: Vec<PathBuf>,
    /// The frames a second of recordings. With none, it is the usual rate nearest the stream's.
    pub fps: Option<f64>,
}

/// What became of a stream.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The frames that went through.
    pub frames: u64,
    /// Frames and packets that were late or repeated.
    pub late: u64,
    /// Lines, packets and messages that could not be used.
    pub malformed: u64,
    /// Frames that gave way to a newer one, because a reader or this machine was behind.
    pub skipped: u64,
    /// VMC datagrams that the system would not take.
    pub unsent: u64,
    /// Each file that was recorded, under the name that it got, with its seconds.
    pub recordings: Vec<(PathBuf, f64)>,
}

struct Recording {
    recorder: Recorder,
    path: PathBuf,
    is_raw: bool,
    has_failed: bool,
}

/// What travels with a pose.
#[derive(Clone, Copy)]
pub(super) struct Extras<'a> {
    pub relayed: Relayed,
    /// Metres to a unit of the positions that are sent as VMC.
    pub unit: f32,
    pub others: &'a Map<String, Value>,
    /// Which bones are sent as VMC.
    pub is_sent: &'a dyn Fn(Landmark) -> bool,
}

pub(super) struct Sinks {
    pub senders: Vec<VmcSender>,
    outlets: Vec<Outlet>,
    writer: LineWriter,
    recordings: Vec<Recording>,
    character: Option<Character>,
    failure: Option<Error>,
    /// Whether there is any output at all.
    has_outputs: bool,
}

impl Sinks {
    pub fn open(outputs: Outputs, character: Option<&Character>) -> Result<Self, Error> {
        let senders = outputs.vmc.iter().map(|&to| VmcSender::new(to, outputs.bone_space)).collect::<Result<_, _>>()?;
        let paths: Vec<(&PathBuf, bool)> = outputs
            .recordings
            .iter()
            .map(|path| (path, false))
            .chain(outputs.raw.iter().map(|path| (path, true)))
            .collect();
        for (index, &(path, is_raw)) in paths.iter().enumerate() {
            let problem = match () {
                () if paths[..index].iter().any(|other| other.0 == path) => "this is named twice; give two names",
                () if has_extension(path, &["vrm"]) && (is_raw || !character.is_some_and(Character::is_vrm)) => {
                    "only a VRM avatar can be written as .vrm; write .vrma or .glb"
                }
                () if has_extension(path, &["json"]) && !is_raw => {
                    "only raw points can be recorded as .json; write .glb or .bvh"
                }
                () => continue,
            };
            return Err(Error::usage(problem).in_file(path));
        }
        let outlets = outputs.lines.into_iter().map(|file| Outlet::new(file, outputs.every_frame)).collect();
        let (writer, character) = (LineWriter::default(), character.cloned());
        let mut sinks =
            Self { senders, outlets, writer, recordings: Vec::new(), character, failure: None, has_outputs: false };
        for (path, is_raw) in paths {
            match Recorder::create(path, outputs.fps) {
                Ok(recorder) => {
                    sinks.recordings.push(Recording { recorder, path: path.clone(), is_raw, has_failed: false })
                }
                Err(error) => {
                    sinks.finish(&mut Summary::default(), &mut drop)?;
                    return Err(error);
                }
            }
        }
        sinks.has_outputs = !sinks.are_closed_or_none();
        Ok(sinks)
    }

    /// Whether every output has closed or failed.
    pub fn are_closed(&self) -> bool {
        self.has_outputs && self.are_closed_or_none()
    }

    fn are_closed_or_none(&self) -> bool {
        self.senders.is_empty() && self.outlets.is_empty() && self.recordings.iter().all(|one| one.has_failed)
    }

    pub fn send(&mut self, output: &Output, extras: Extras, summary: &mut Summary, tell: &mut dyn FnMut(Note)) {
        self.senders
            .iter_mut()
            .for_each(|sender| sender.send_some(output, extras.is_sent, extras.relayed, extras.unit));
        if !self.outlets.is_empty() {
            let line = self.writer.line(output, extras.others);
            for index in (0..self.outlets.len()).rev() {
                match self.outlets[index].write(line) {
                    Ok(has_skipped) => summary.skipped += u64::from(has_skipped),
                    Err(error) => {
                        let error = self.outlets.remove(index).finish().err().unwrap_or(error);
                        self.failure = self.failure.take().or(line_failure(&error));
                    }
                }
            }
        }
        for recording in self.recordings.iter_mut().filter(|recording| !recording.has_failed) {
            let pushed = match output.given {
                _ if !recording.is_raw => recording.recorder.push(output),
                Given::Points(..) if !has_extension(&recording.path, &["json", "csv", "trc"]) => {
                    Err(Error::usage("raw points have no skeleton; write .json, .csv or .trc").in_file(&recording.path))
                }
                _ => recording.recorder.push_raw(output),
            };
            if let Err(error) = pushed {
                tell(Note::warning(format!("a recording has stopped: {error}")));
                recording.has_failed = true;
                self.failure.get_or_insert(error);
            }
        }
    }

    /// Closes everything, and gives the first failure.
    pub fn finish(mut self, summary: &mut Summary, tell: &mut dyn FnMut(Note)) -> Result<(), Error> {
        summary.unsent = self.senders.iter().map(VmcSender::unsent).sum();
        for Recording { recorder, path, is_raw, has_failed } in self.recordings {
            match recorder.finish(self.character.as_ref().filter(|_| !is_raw)) {
                Ok(Some(Recorded { path, note, motion })) => {
                    note.into_iter().for_each(&mut *tell);
                    summary.recordings.push((path, motion.duration()));
                }
                Ok(None) if has_failed => {}
                Ok(None) => tell(Note::warning(format!("{} is not written, as no body was seen", path.display()))),
                Err(error) => self.failure = self.failure.or(Some(error)),
            }
        }
        for outlet in self.outlets {
            self.failure = self.failure.or(outlet.finish().err().and_then(|error| line_failure(&error)));
        }
        self.failure.map_or(Ok(()), Err)
    }
}

/// A closed pipe is no failure: the reader has all that it wants.
fn line_failure(error: &io::Error) -> Option<Error> {
    (error.kind() != io::ErrorKind::BrokenPipe).then(|| Error::output(format!("JSON lines cannot be written: {error}")))
}
