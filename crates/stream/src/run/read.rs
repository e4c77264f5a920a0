//! Frames from JSON lines.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;

use posewright::{Error, Vec3};

use super::job::Job;
use super::queue::POLL;
use crate::lines::MOST_POINTS;
use crate::rig::Bones;
use crate::{Line, LineBody, decode_line};

/// The longest line, in bytes. MediaPipe's 553 points with every key take a tenth of it.
const LINE_BYTES: u64 = 1 << 20;

/// A line's number and what it says.
type Numbered = (u64, Result<Line, Error>);

/// Every line is used: a writer that is ahead of us waits.
pub(super) fn read(job: &mut Job, input: Box<dyn Read + Send>) -> Result<(), Error> {
    let (sender, lines) = mpsc::sync_channel(1);
    // It is never joined while it may be waiting for a line, since nothing could wake it.
    let reader = thread::spawn(move || split(input, &sender));
    let (mut body, mut first_fault) = (Body::default(), None);
    while !job.is_over() {
        let (number, line) = match lines.recv_timeout(POLL) {
            Ok(numbered) => numbered,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => {
                let read = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                read.map_err(|error| Error::input(format!("the JSON lines cannot be read: {error}")))?;
                return match first_fault.filter(|_| job.body_since.is_none()) {
                    Some(fault) => Err(Error::input(format!("no line held a body; {fault}"))),
                    None => Ok(()),
                };
            }
        };
        if let Err(error) = line.and_then(|line| body.take(job, &line)) {
            let fault = format!("line {number}: {error}");
            job.reject(&fault);
            first_fault.get_or_insert(fault);
        }
    }
    Ok(())
}

fn split(input: Box<dyn Read + Send>, lines: &SyncSender<Numbered>) -> io::Result<()> {
    let (mut input, mut bytes) = (BufReader::new(input), Vec::new());
    for number in 1.. {
        bytes.clear();
        let line = match input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes)? as u64 {
            0 => break,
            LINE_BYTES if !bytes.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Err(Error::input(format!("it is over {} MB long; write one frame on each line", LINE_BYTES >> 20)))
            }
            _ if bytes.trim_ascii().is_empty() => continue,
            _ => decode_line(bytes.trim_ascii_end()),
        };
        if lines.send((number, line)).is_err() {
            break;
        }
    }
    Ok(())
}

/// What the lines so far have said. A line may leave out points, bones and its time.
#[derive(Default)]
struct Body {
    time: Option<f64>,
    names: Vec<String>,
    positions: Vec<Vec3>,
    confidence: Vec<f32>,
    bones: Bones,
}

impl Body {
    fn take(&mut self, job: &mut Job, line: &Line) -> Result<(), Error> {
        if !line.face.is_empty() {
            job.pipeline.set_face(line.face.iter().map(|(name, weight)| (&**name, *weight)));
        }
        let Some(body) = &line.body else {
            job.sinks.senders.iter_mut().for_each(|sender| sender.send_face(&line.face));
            return Ok(());
        };
        let time = line.time.unwrap_or_else(|| self.time.map_or(0.0, |last| last + job.pipeline.frame_time()));
        self.time = Some(time);
        let is_taken = match body {
            LineBody::Bones(bones) => {
                self.bones.update(bones);
                job.step_bones(time, &self.bones)?
            }
            LineBody::Points { names, positions, confidence } if names.is_empty() => {
                job.pipeline.step_points(time, &[], positions, confidence)?.is_some()
            }
            LineBody::Points { names, positions, confidence } => {
                let known = self.names.len();
                self.arrange(names, positions, confidence);
                let stepped = job.pipeline.step_points(time, &self.names, &self.positions, &self.confidence);
                stepped.inspect_err(|_| self.names.truncate(known))?.is_some()
            }
        };
        if is_taken && !line.face.is_empty() {
            job.sinks.senders.iter_mut().for_each(|sender| sender.send_face(&line.face));
        }
        job.deliver(is_taken, &line.others);
        Ok(())
    }

    /// Gives each name the place that it had before, so that the layout stays while points come and go.
    fn arrange(&mut self, names: &[String], positions: &[Vec3], confidence: &[f32]) {
        self.positions.clear();
        self.positions.resize(self.names.len(), Vec3::NAN);
        self.confidence.clear();
        self.confidence.resize(self.names.len(), 0.0);
        for (index, name) in names.iter().enumerate() {
            let usual = Some(index).filter(|&index| self.names.get(index) == Some(name));
            match usual.or_else(|| self.names.iter().position(|known| known == name)) {
                Some(place) => (self.positions[place], self.confidence[place]) = (positions[index], confidence[index]),
                None if self.names.len() < MOST_POINTS => {
                    self.names.push(name.clone());
                    self.positions.push(positions[index]);
                    self.confidence.push(confidence[index]);
                }
                None => {}
            }
        }
    }
}
