//! One source's motion, reduced to what a library keeps.

use std::array;

use glam::Vec3;
use posewright_core::clock::{self, Between};
use posewright_core::{Clip, Landmark, Limb, ModelError, Points, Posture, Segment, rotation, stats};

use crate::record::{PostureBytes, RootBytes, encode_posture};
use crate::{FRAME_TIME, LibraryError, Root};

/// A first frame is no part of the motion if the step from it is over this size, as [`BodyFrame::step_to`] measures it.
/// Lowering one arm from a T-pose is 1.4.
const LEAD_IN_STEP: f32 = 0.5;
/// It must also be this many times the next step, which a fast motion at a low frame rate is not.
const LEAD_IN_RATIO: f32 = 3.0;
/// Files round their frame times (0.008333 s), so a rate this near a multiple of ours, as a share of it, is that one.
const RATE_TOLERANCE: f64 = 1e-4;

/// A clip made ready for a library. Entries can be made on any thread and then pushed to a builder.
#[derive(Debug, Clone)]
pub struct Entry {
    pub(crate) source: String,
    /// Thigh plus shin, in metres.
    pub(crate) leg_length: f32,
    pub(crate) pieces: Vec<Piece>,
}

/// An unbroken run of frames.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    /// Seconds from the start of the source.
    pub start_time: f64,
    pub postures: Vec<PostureBytes>,
    pub roots: Vec<RootBytes>,
}

impl Entry {
    /// The motion of a humanoid clip. `source` is the name, usually a path, under which it will be found.
    /// A clip that gives no frame is refused.
    pub fn from_clip(source: &str, clip: &Clip) -> Result<Self, LibraryError> {
        let missing = clip.skeleton().humanoid().missing();
        if !missing.is_empty() {
            return Err(LibraryError::NotHumanoid { clip: source.into(), missing });
        }
        let entry = Self::new(source, clip.points().map(|points| BodyFrame::of(&points)).collect(), clip.frame_time())?;
        if entry.frame_count() == 0 { Err(LibraryError::Unusable { clip: source.into() }) } else { Ok(entry) }
    }

    /// The motion of points `frame_time` seconds apart. A frame that lacks more than its head and toes is left out, and
    /// splits the motion into pieces.
    pub fn from_points(source: &str, frames: &[Points], frame_time: f64) -> Result<Self, LibraryError> {
        Self::new(source, frames.iter().map(BodyFrame::of).collect(), frame_time)
    }

    /// The number of frames that it holds, mirror images apart. It is zero if no frame showed a whole body.
    pub fn frame_count(&self) -> usize {
        self.pieces.iter().map(|piece| piece.postures.len()).sum()
    }

    fn new(source: &str, mut samples: Vec<Option<BodyFrame>>, frame_time: f64) -> Result<Self, LibraryError> {
        let stride = stride(samples.len(), frame_time);
        let stride = stride.map_err(|cause| LibraryError::Timing { clip: source.into(), cause })?;
        let leg_length = stats::median_of(samples.iter().flatten().map(|sample| sample.leg_length)).unwrap_or(1.0);
        if starts_with_lead_in(&samples, leg_length) {
            samples[0] = None;
        }
        let (mut pieces, mut first) = (Vec::new(), 0);
        for run in samples.split(Option::is_none) {
            if !run.is_empty() {
                let run: Vec<&BodyFrame> = run.iter().flatten().collect();
                pieces.push(Piece::resampled(&run, first as f64 * frame_time, stride, leg_length));
            }
            first += run.len() + 1;
        }
        Ok(Self { source: source.into(), leg_length, pieces })
    }
}

/// How many frames of the source pass in one of the library's.
fn stride(frame_count: usize, frame_time: f64) -> Result<f64, ModelError> {
    if !(frame_time.is_normal() && frame_time > 0.0) {
        return Err(ModelError::FrameTime(frame_time));
    }
    clock::frame_count(frame_count.saturating_sub(1) as f64 * frame_time, FRAME_TIME, 1)?;
    let stride = FRAME_TIME / frame_time;
    Ok(if (stride.round() / stride - 1.0).abs() < RATE_TOLERANCE { stride.round() } else { stride })
}

/// Whether the first frame is a rest pose that an exporter put before the motion.
fn starts_with_lead_in(samples: &[Option<BodyFrame>], leg_length: f32) -> bool {
    let [Some(first), Some(second), Some(third), ..] = samples else { return false };
    first.step_to(second, leg_length) > LEAD_IN_STEP.max(LEAD_IN_RATIO * second.step_to(third, leg_length))
}

impl Piece {
    fn resampled(run: &[&BodyFrame], start_time: f64, stride: f64, leg_length: f32) -> Self {
        let count = ((run.len() - 1) as f64 / stride + RATE_TOLERANCE) as usize + 1;
        let frames = (0..count).map(|frame| {
            let Between { before, after, share } = Between::at_index(frame as f64 * stride, run.len());
            let (before, after) = (run[before], run[after]);
            let (posture, heading) = before.posture_towards(after, share);
            let position = before.hips.lerp(after.hips, share) / leg_length;
            (encode_posture(&posture), Root { position, heading: rotation::wrap(heading) }.encode())
        });
        let (postures, roots) = frames.unzip();
        Self { start_time, postures, roots }
    }
}

/// A whole body in one frame of the source, in the source's space.
struct BodyFrame {
    posture: Posture,
    hips: Vec3,
    leg_length: f32,
}

impl BodyFrame {
    fn of(points: &Points) -> Option<Self> {
        let mut posture = Posture::of(points);
        let bones = Limb::LEGS.iter().flat_map(|&leg| &Segment::of(leg)[..2]);
        let leg_length = bones.map(|bone| bone.vector(points).length()).sum::<f32>() / 2.0;
        posture.complete().then(|| Self { posture, hips: points.middle(Landmark::LeftUpperLeg), leg_length })
    }

    /// The furthest that a unit direction moves, or the hips in leg lengths.
    fn step_to(&self, next: &Self, leg_length: f32) -> f32 {
        let turns = self.posture.0.iter().zip(next.posture.0).map(|(from, to)| from.distance(to));
        turns.fold(self.hips.distance(next.hips) / leg_length, f32::max)
    }

    /// The posture `share` of the way to the next, facing +Z, and its heading.
    fn posture_towards(&self, next: &Self, share: f32) -> (Posture, f32) {
        let (from, to) = (self.posture.0, next.posture.0);
        let between = Posture(array::from_fn(|at| from[at].lerp(to[at], share).normalize_or(from[at])));
        // Halfway through a half turn there is no heading.
        between.facing_forward().or_else(|| self.posture.facing_forward()).unwrap_or((between, 0.0))
    }
}
