//! Tracks a whole video, two frames at a time.
//!
//! A frame's plan comes from the frame before last, so the last can still be worked on. Which frames those are depends
//! on the video alone, and so the result is the same however many cores there are.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use posewright_core::limits;

use super::look::{Networks, SearchPlan, SeenBody, Tracking, Workspaces};
use super::people::{self, Appearances};
use super::tracklets::Tracklets;
use super::tracks::Tracks;
use crate::{Frame, Video, VisionError};

const THREADS: usize = 2;
/// A plan is not made from a frame more than this many seconds old, if there is a later one to wait for.
const STALEST: f64 = 0.11;
/// The networks see 256 pixels of a person, so larger frames than this only cost time.
const LONGEST_SIDE: usize = 1920;

struct Worker {
    jobs: Sender<(Frame, SearchPlan)>,
    results: Receiver<(Frame, SearchPlan, Vec<SeenBody>)>,
}

#[derive(Default)]
struct FrameQueue {
    idle: Vec<Worker>,
    /// In the order of their frames, each with its frame's time.
    busy: VecDeque<(Worker, f64)>,
    spare_frames: Vec<Frame>,
    tracklets: Tracklets,
    times: Vec<f64>,
    /// By tracklet.
    seen: Vec<Appearances>,
}

impl FrameQueue {
    fn start(&mut self, frame: Frame, search: Option<usize>) -> Option<()> {
        let unseen = self.busy.back().zip(self.times.last()).map_or(0.0, |(busy, last)| busy.1 - last);
        let mut plan = self.tracklets.plan(frame.time, unseen, None);
        plan.search = plan.search.or(search);
        let (worker, time) = (self.idle.pop()?, frame.time);
        worker.jobs.send((frame, plan)).ok()?;
        self.busy.push_back((worker, time));
        Some(())
    }

    fn wait(&mut self) -> Option<(Frame, SearchPlan, Vec<SeenBody>)> {
        let (worker, _) = self.busy.pop_front()?;
        let result = worker.results.recv().ok();
        self.idle.push(worker);
        result
    }

    fn finish_oldest(&mut self) -> Option<()> {
        let (frame, plan, bodies) = self.wait()?;
        let has_newcomer = bodies.len() > plan.regions.len();
        for (id, body) in self.tracklets.extend(frame.time, bodies) {
            if id == self.seen.len() {
                self.seen.push(Appearances::new(frame.time, body.circle));
            }
            self.seen[id].add(self.times.len(), frame.time, body);
        }
        self.times.push(frame.time);
        self.spare_frames.push(frame);
        // The next frame was planned without them.
        if has_newcomer && !self.busy.is_empty() {
            let (frame, plan, _) = self.wait()?;
            self.start(frame, plan.search)?;
        }
        Some(())
    }

    fn push(&mut self, frame: Frame) -> Option<()> {
        let is_stale = |last: &f64| frame.time - last > STALEST;
        while self.idle.is_empty() || !self.busy.is_empty() && self.times.last().is_none_or(is_stale) {
            self.finish_oldest()?;
        }
        self.start(frame, None)
    }
}

/// Tracks everyone in a video. It is an error if there is nobody.
///
/// `progress` is told the share that is done, and stops the work by returning false.
pub fn track_video(
    path: &Path,
    tracking: Tracking,
    progress: &mut dyn FnMut(f32) -> bool,
) -> Result<Tracks, VisionError> {
    let mut video = Video::open(path, Some(LONGEST_SIDE))?;
    let (networks, mut size) = (&Networks::new(tracking)?, (0, 0));
    let (times, seen) = std::thread::scope(|scope| {
        let mut queue = FrameQueue::default();
        for _ in 0..THREADS {
            let ((jobs, inbox), (outbox, results)) = (mpsc::channel::<(Frame, SearchPlan)>(), mpsc::channel());
            scope.spawn(move || {
                let mut spaces = Workspaces::default();
                inbox.into_iter().try_for_each(|(frame, plan)| {
                    let bodies = networks.look(&frame, &plan, &mut spaces);
                    outbox.send((frame, plan, bodies)).ok()
                })
            });
            queue.idle.push(Worker { jobs, results });
        }
        let mut frame = Frame::default();
        while video.read(&mut frame)? {
            let most = limits::frames_of(super::LANDMARKS);
            if queue.times.len() >= most {
                return Err(VisionError::Video(format!("it has more than {most} frames; cut it into parts")));
            }
            size = frame.size();
            queue.push(frame).filter(|()| progress(video.done())).ok_or(VisionError::Stopped)?;
            frame = queue.spare_frames.pop().unwrap_or_default();
        }
        while !queue.busy.is_empty() {
            queue.finish_oldest().ok_or(VisionError::Stopped)?;
        }
        Ok((queue.times, queue.seen))
    })?;
    let (people, warning) = (people::join(seen, &times), video.warning());
    if people.is_empty() {
        return Err(VisionError::Nobody { frames: times.len() });
    }
    Ok(Tracks { size, focal_length: video.focal_length(), times, people, warning })
}
