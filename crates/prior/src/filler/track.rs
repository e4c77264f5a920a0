//! A body's motion with its gaps marked, in the form that the fillers read.

use glam::{Quat, Vec3};
use posewright_core::{Posture, Segment, rotation};

use crate::net::TICK;

/// The heading follows the torso's with this half-life, in seconds, so that the torso's jitter stays out of the limbs.
const HEADING_FOLLOW: f32 = 0.033;
/// In `TrackFrame::since` and `until`: there is no such frame.
pub(crate) const NEVER: u32 = u32::MAX;

/// One frame of a track.
#[derive(Debug, Clone, Copy)]
pub struct TrackFrame {
    /// Turned by `heading` to face +Z. An unknown segment goes straight across its gap, or in a stream is held.
    pub posture: Posture,
    /// In radians, and continuous from frame to frame.
    pub heading: f32,
    /// Between the hips, in the world, in leg lengths.
    pub root: Vec3,
    /// Frames since each segment was known, and until it will be: 0 if it is known now.
    pub(crate) since: [u32; Segment::COUNT],
    pub(crate) until: [u32; Segment::COUNT],
}

impl TrackFrame {
    /// Whether the segment's direction came from the sensor.
    pub fn knows(&self, segment: Segment) -> bool {
        self.since[segment as usize] == 0
    }
}

/// Frames of a whole take, or the latest ones of a stream.
#[derive(Debug, Clone)]
pub struct PostureTrack {
    steps: Vec<TrackFrame>,
    /// The most steps that are kept; the oldest give way.
    capacity: usize,
    count: usize,
    frame_time: f32,
    is_live: bool,
}

impl PostureTrack {
    /// An empty track for a stream, which remembers this many `seconds`. The fillers look back three.
    pub fn live(seconds: f32, frame_time: f32) -> Self {
        Self::with_capacity(((seconds / frame_time) as usize).max(2), frame_time)
    }

    pub(crate) fn with_capacity(capacity: usize, frame_time: f32) -> Self {
        Self { steps: Vec::with_capacity(capacity), capacity: capacity.max(1), count: 0, frame_time, is_live: true }
    }

    /// The track of a whole take, from what [`Self::push`] takes.
    pub fn whole(frames: impl ExactSizeIterator<Item = (Posture, Vec3)>, frame_time: f32) -> Self {
        let mut track = Self::with_capacity(frames.len(), frame_time);
        frames.for_each(|(posture, root)| track.push(&posture, root));
        track.bridge();
        track
    }

    /// Adds a frame: its posture in the world, NaN where unknown, and its root in leg lengths.
    pub fn push(&mut self, posture: &Posture, root: Vec3) {
        let last = self.count.checked_sub(1).map(|last| *self.step(last));
        let heading = match (last, posture.heading()) {
            (Some(last), Some(seen)) => {
                last.heading + rotation::wrap(seen - last.heading) * (1.0 - (-self.frame_time / HEADING_FOLLOW).exp2())
            }
            (last, seen) => seen.or(last.map(|last| last.heading)).unwrap_or_default(),
        };
        let posture = posture.rotated(Quat::from_rotation_y(-heading));
        let mut step = TrackFrame { posture, heading, root, since: [0; Segment::COUNT], until: [0; Segment::COUNT] };
        for segment in Segment::ALL.into_iter().filter(|&segment| !posture[segment].is_finite()) {
            step.posture[segment] = last.map_or(Posture::STANDING, |last| last.posture)[segment];
            step.since[segment as usize] = last.map_or(NEVER, |last| last.since[segment as usize].saturating_add(1));
            step.until[segment as usize] = NEVER;
        }
        match self.steps.get_mut(self.count % self.capacity) {
            Some(oldest) => *oldest = step,
            None => self.steps.push(step),
        }
        self.count += 1;
    }

    /// Lets each gap see its far edge.
    pub(crate) fn bridge(&mut self) {
        self.is_live = false;
        for segment in Segment::ALL {
            let mut next = None;
            for (frame, step) in self.steps.iter_mut().enumerate().rev() {
                if step.knows(segment) {
                    next = Some((frame, step.posture[segment]));
                } else if let Some((edge, after)) = next {
                    let (since, until) = (step.since[segment as usize], (edge - frame) as u32);
                    let share = if since == NEVER { 1.0 } else { since as f32 / (since + until) as f32 };
                    let before = step.posture[segment];
                    step.posture[segment] = Quat::IDENTITY.slerp(rotation::between(before, after), share) * before;
                    step.until[segment as usize] = until;
                }
            }
        }
    }

    /// The frames that it holds.
    pub fn frames(&self) -> std::ops::Range<usize> {
        self.count - self.steps.len()..self.count
    }

    /// The step of `frame`, or of the nearest one that it holds.
    ///
    /// # Panics
    /// If it is empty.
    pub fn step(&self, frame: usize) -> &TrackFrame {
        let frame = frame.clamp(self.count - self.steps.len(), self.count - 1);
        &self.steps[if frame < self.capacity { frame } else { frame % self.capacity }]
    }

    /// The last frame before `frame` and the first after it in which the segment is known.
    pub fn edges(&self, frame: usize, segment: Segment) -> [Option<usize>; 2] {
        let step = self.step(frame);
        let [since, until] = [step.since, step.until].map(|each| Some(each[segment as usize]).filter(|&n| n != NEVER));
        [since.and_then(|since| frame.checked_sub(since as usize)), until.map(|until| frame + until as usize)]
    }

    /// The seconds from `frame` to the nearer of its [edges](Self::edges); infinite if it has neither.
    pub fn seconds_to_edge(&self, frame: usize, segment: Segment) -> f32 {
        let edges = self.edges(frame, segment).into_iter().flatten();
        edges.map(|edge| edge.abs_diff(frame) as f32 * self.frame_time).fold(f32::INFINITY, f32::min)
    }

    /// Seconds from one frame to the next.
    pub fn frame_time(&self) -> f32 {
        self.frame_time
    }

    pub(crate) fn is_live(&self) -> bool {
        self.is_live
    }

    /// The step `ticks` 30ths of a second after `frame`. A stream has nothing after the present.
    pub(crate) fn near(&self, frame: usize, ticks: f32) -> &TrackFrame {
        let offset = (ticks * TICK / self.frame_time).round() as isize;
        self.step(frame.saturating_add_signed(if self.is_live { offset.min(0) } else { offset }))
    }
}
