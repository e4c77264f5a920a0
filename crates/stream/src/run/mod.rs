//! The whole live job: from a source, through a pipeline, to any number of outputs.

mod listen;
mod outlet;
mod play;
mod queue;
mod read;
mod sinks;

use std::fs::File;
use std::io::Read;
use std::net::{SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use posewright::{Error, Landmark, Motion, Note, Skeleton};
use serde_json::{Map, Value};

use self::sinks::{Extras, Sinks};
use crate::rig::{BoneSet, Bones, Rig};
use crate::{BoneSpace, Pipeline, PipelineOptions};

/// The longest that a thread waits before it looks whether it should stop.
const POLL: Duration = Duration::from_millis(50);
/// The guesses about a sensor have settled this many seconds after a body is first seen.
const SETTLING_SECONDS: f64 = 4.0;
/// After this many warnings about bad input, more are only counted.
const MOST_WARNINGS: u64 = 5;

/// Where frames come from.
#[non_exhaustive]
pub enum Source {
    /// VMC, until it is stopped.
    Vmc {
        /// Where it arrives.
        socket: UdpSocket,
        /// The skeleton of the sender's avatar. With none, one is made from the bones' offsets.
        avatar: Option<Skeleton>,
    },
    /// JSON lines, to their end.
    Lines(Box<dyn Read + Send>),
    /// A recording.
    Motion {
        /// What is played.
        motion: Motion,
        /// Whether each frame waits for its time.
        in_real_time: bool,
        /// Whether it starts again at its end.
        looping: bool,
    },
}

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

/// Runs until the source ends, every output has closed, or `stop` is set. Recordings are saved however it ends.
///
/// `tell` is given guesses and warnings as they arise.
pub fn run(
    source: Source,
    options: &PipelineOptions,
    mut outputs: Outputs,
    stop: &AtomicBool,
    tell: &mut dyn FnMut(Note),
) -> Result<Summary, Error> {
    let mut options = options.clone();
    match &source {
        Source::Vmc { socket, .. } => {
            listen::refuse_a_loop(socket, &outputs.vmc)?;
            outputs.bone_space = outputs.bone_space.or(options.character.is_none().then_some(BoneSpace::Raw));
        }
        Source::Motion { motion, .. } => play::describe(motion, &mut options),
        Source::Lines(_) => {}
    }
    let (mut pipeline, receivers) = (Pipeline::new(&options)?, outputs.vmc.clone());
    if !matches!(source, Source::Lines(_)) {
        pipeline.trust_clock();
    }
    let sinks = Sinks::open(outputs, options.character.as_ref())?;
    let summary = Summary::default();
    let mut job = Job { pipeline, rig: None, sinks, summary, stop, tell, told: Vec::new(), body_since: None };
    let ran = match source {
        Source::Vmc { socket, avatar } => listen::listen(&mut job, &socket, avatar.as_ref(), &receivers),
        Source::Lines(input) => read::read(&mut job, input),
        Source::Motion { motion, in_real_time, looping } => play::play(&mut job, &motion, in_real_time, looping),
    };
    if job.body_since.is_some_and(f64::is_finite) {
        job.tell_guesses();
    }
    let finished = job.sinks.finish(&mut job.summary, job.tell);
    ran.and(finished).map(|()| job.summary)
}

/// What every source drives.
struct Job<'a> {
    pipeline: Pipeline,
    rig: Option<Rig>,
    sinks: Sinks,
    summary: Summary,
    stop: &'a AtomicBool,
    tell: &'a mut dyn FnMut(Note),
    told: Vec<Note>,
    /// When a body was first seen; infinite once the guesses have been told.
    body_since: Option<f64>,
}

impl Job<'_> {
    fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.sinks.are_closed()
    }

    /// Says whether the pipeline took the frame.
    fn step_bones(&mut self, time: f64, bones: &Bones) -> Result<bool, Error> {
        let rig = Rig::pose(&mut self.rig, bones)?;
        let is_taken = self.pipeline.step_pose(time, &rig.skeleton, &rig.local)?.is_some();
        if let Some(note) = self.rig.as_mut().and_then(|rig| rig.note.take()) {
            self.tell_once(note);
        }
        Ok(is_taken)
    }

    /// Sends the pipeline's latest frame to every output, if it was taken, and counts it either way.
    fn deliver(&mut self, is_taken: bool, face: &[(String, f32)], others: &Map<String, Value>) {
        if !is_taken {
            self.summary.late += 1;
            return;
        }
        let output = self.pipeline.output();
        // A sender of the upper body alone leaves the legs to the receiver, and so do we.
        let is_passed_on = output.character.is_none() && matches!(output.given, crate::Given::Pose(_));
        let given: Option<BoneSet> = self.rig.as_ref().filter(|_| is_passed_on).map(|rig| rig.given);
        let is_sent = &|bone: Landmark| given.is_none_or(|given| given.has(bone));
        self.sinks.send(&output, Extras { face, others, is_sent }, &mut self.summary, self.tell);
        self.summary.frames += 1;
        if output.repaired.has_body() && output.time - *self.body_since.get_or_insert(output.time) > SETTLING_SECONDS {
            self.tell_guesses();
        }
    }

    /// Counts input that cannot be used, and tells of the first of it.
    fn reject(&mut self, cause: impl std::fmt::Display) {
        self.summary.malformed += 1;
        if self.summary.malformed <= MOST_WARNINGS {
            (self.tell)(Note::warning(cause.to_string()));
        }
    }

    fn tell_guesses(&mut self) {
        self.body_since = Some(f64::INFINITY);
        self.pipeline.notes().into_iter().for_each(|note| self.tell_once(note));
    }

    fn tell_once(&mut self, note: Note) {
        if !self.told.contains(&note) {
            self.told.push(note.clone());
            (self.tell)(note);
        }
    }
}
