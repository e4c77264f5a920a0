//! How nearly each key was met.

use posewright_core::{Clip, Note, rotation};
use posewright_motion::contact::Slip;
use serde::Serialize;

use super::layers::KeyedPose;
use super::poses::Poses;
use super::reach::CheckedReach;
use super::{KeyEntry, KeyKind, TimeMap};

/// A key is met within this many metres, and this many radians.
const MET: (f32, f32) = (1e-3, 0.01);
/// A planted foot that moves further than this, in metres, is warned of.
const SLIPPED: f32 = 0.005;

/// A warped clip, and how nearly it meets its keys.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Warped {
    /// The result, on the same skeleton and at the same frame rate.
    pub clip: Clip,
    /// One for each key but the releases, in the order of their kinds and then of their lists.
    pub residuals: Vec<KeyResidual>,
    /// The furthest that a planted foot had to leave its place, in metres.
    pub foot_slip: f32,
    /// Between times in the source and in the result.
    pub time_map: TimeMap,
    /// A warning for each key that is not met, and for feet that could not stay planted.
    pub notes: Vec<Note>,
}

/// What is left between one key and the result.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KeyResidual {
    /// The key.
    pub entry: KeyEntry,
    /// The frame that was measured, in seconds of the result: the key's, or the worst of a held reach. For a
    /// retime key it is where the time map puts `from`, and the pose is not measured.
    pub time: f64,
    /// How far the worst joint is from where the key puts it, in metres.
    pub distance: f32,
    /// How far the worst joint is turned from what the key asks, in radians.
    pub angle: f32,
    /// Whether those are within 1 mm and 0.01 radians.
    pub met: bool,
    /// Whether the key's place is one that its chain of bones cannot get to.
    pub out_of_reach: bool,
}

impl KeyResidual {
    pub(super) fn new(entry: KeyEntry, time: f64, distance: f32, angle: f32) -> Self {
        Self { entry, time, distance, angle, met: distance <= MET.0 && angle <= MET.1, out_of_reach: false }
    }

    pub(super) fn of_pose(keyed: &KeyedPose, poses: &Poses) -> Self {
        let (found, mut wanted) = (poses.frame(keyed.frame), poses.frame(keyed.frame).to_vec());
        keyed.joints.iter().for_each(|&(joint, local)| wanted[joint] = local);
        let turns = found.iter().zip(&wanted).map(|(a, b)| rotation::distance(a.rotation, b.rotation));
        let [here, there] = [found, &wanted].map(|local| poses.skeleton.world_pose(local));
        let distance = here.iter().zip(there).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max);
        Self::new(keyed.entry, keyed.frame as f64 * poses.frame_time, distance, turns.fold(0.0, f32::max))
    }

    pub(super) fn of_reach(key: &CheckedReach, poses: &Poses) -> Self {
        let miss = |frame| key.place.map_or(0.0, |place| poses.world(frame, key.joint).translation.distance(place));
        let misses = (key.span.first..=key.span.last).map(|frame| (frame, miss(frame)));
        let (frame, distance) =
            misses.fold((key.span.first, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst });
        let residual = Self::new(key.entry, frame as f64 * poses.frame_time, distance, 0.0);
        Self { out_of_reach: !residual.met && key.shortfall(poses, frame) > 0.5 * distance, ..residual }
    }

    fn warning(&self, has_legs: bool) -> Note {
        let Self { entry, time, .. } = self;
        let (centimetres, degrees) = (self.distance * 100.0, self.angle.to_degrees());
        Note::warning(match entry.kind {
            KeyKind::Reach if self.out_of_reach => format!(
                "{entry} is out of reach by {centimetres:.1} cm at {time:.2} s; check the position's unit, move the \
                 body nearer, or let more joints turn with `from`"
            ),
            KeyKind::Reach => format!(
                "{entry} is missed by {centimetres:.1} cm at {time:.2} s, as other keys or its joints' limits are against it"
            ),
            _ => format!(
                "{entry} is missed by {degrees:.1} degrees and {centimetres:.1} cm at {time:.2} s, as other keys {}",
                if has_legs { "or planted feet come first; a [[release]] key frees the feet" } else { "come first" }
            ),
        })
    }
}

pub(super) fn warnings(residuals: &[KeyResidual], slip: Option<Slip>, frame_time: f64) -> Vec<Note> {
    let missed = residuals.iter().filter(|residual| !residual.met).map(|residual| residual.warning(slip.is_some()));
    let slipped = slip.filter(|slip| slip.metres > SLIPPED).map(|slip| {
        Note::warning(format!(
            "a planted foot is pulled {:.1} cm from its place at {:.2} s, as the leg is too short; lower the hips, \
             give the key a longer falloff, or free the foot with a [[release]] key",
            slip.metres * 100.0,
            slip.frame as f64 * frame_time
        ))
    });
    missed.chain(slipped).collect()
}
