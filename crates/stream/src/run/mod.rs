//! The whole live job: from a source, through a pipeline, to any number of outputs.

mod film;
mod job;
mod listen;
mod outlet;
mod play;
mod queue;
mod read;
mod sinks;

use std::io::Read;
use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};

use posewright::{Error, Motion, Note, Skeleton};

pub use self::film::Filming;
use self::job::Job;
use self::sinks::Sinks;
pub use self::sinks::{Outputs, Summary};
use crate::vmc::Relayed;
use crate::{BoneSpace, Pipeline, PipelineOptions};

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
    /// A camera, until it is stopped.
    Camera(Box<Filming>),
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

/// Runs until the source ends, every output has closed, or `stop` is set. Recordings are saved however it ends.
///
/// `tell` is given guesses and warnings as they arise.
pub fn run(
    mut source: Source,
    options: &PipelineOptions,
    mut outputs: Outputs,
    stop: &AtomicBool,
    tell: &mut dyn FnMut(Note),
) -> Result<Summary, Error> {
    let mut options = options.clone();
    match &mut source {
        Source::Camera(filming) => filming.describe(&mut options, &|| stop.load(Ordering::Relaxed))?,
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
    let relayed = Relayed { face: matches!(source, Source::Vmc { .. } | Source::Lines(_)), ..Relayed::default() };
    let mut job = Job { pipeline, rig: None, relayed, sinks, summary, stop, tell, told: Vec::new(), body_since: None };
    let ran = match source {
        Source::Vmc { socket, avatar } => listen::listen(&mut job, &socket, avatar.as_ref(), &receivers),
        Source::Camera(mut filming) => filming.film(&mut job),
        Source::Lines(input) => read::read(&mut job, input),
        Source::Motion { motion, in_real_time, looping } => play::play(&mut job, &motion, in_real_time, looping),
    };
    if job.body_since.is_some_and(f64::is_finite) {
        job.tell_guesses();
    }
    let finished = job.sinks.finish(&mut job.summary, job.tell);
    ran.and(finished).map(|()| job.summary)
}
