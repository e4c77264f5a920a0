//! The build of a hand, and what a sensor's points show of its palm.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Points, Side, rotation};

use super::Proportions;
use super::measurements::RobustSamples;
use crate::table::ByLandmark;

/// The three joints and the tip of each finger of the left hand, the thumb first.
pub(crate) const FINGERS: [[Landmark; 4]; 5] = [
    [LeftThumbProximal, LeftThumbIntermediate, LeftThumbDistal, LeftThumbTip],
    [LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, LeftIndexTip],
    [LeftMiddleProximal, LeftMiddleIntermediate, LeftMiddleDistal, LeftMiddleTip],
    [LeftRingProximal, LeftRingIntermediate, LeftRingDistal, LeftRingTip],
    [LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal, LeftLittleTip],
];
/// An adult's left hand at rest, in metres: from the wrist to each finger's first joint, and its three bones.
const ADULT: [(Vec3, [f32; 3]); 5] = [
    (Vec3::new(0.028, -0.01, 0.024), [0.04, 0.032, 0.027]),
    (Vec3::new(0.09, 0.0, 0.029), [0.041, 0.024, 0.021]),
    (Vec3::new(0.091, 0.0, 0.008), [0.045, 0.028, 0.023]),
    (Vec3::new(0.086, 0.0, -0.011), [0.042, 0.026, 0.022]),
    (Vec3::new(0.079, 0.0, -0.029), [0.033, 0.019, 0.019]),
];
/// A hand's size is kept within this factor of what suits the body: hand trackers have a scale of their own.
const SIZE_LEEWAY: f32 = 1.15;
/// A bone is kept within this factor of its usual share of the hand.
const BONE_LEEWAY: f32 = 1.5;
/// A point farther than this from an adult's wrist, in metres, is not on that hand.
const HAND_REACH: f32 = 0.3;
/// Between these distances, in metres, from where its fingers put it, the body's wrist gives way to that place.
const WRIST_AGREEMENT: (f32, f32) = (0.015, 0.035);
/// A resting thumb lies this far round from the plane of the palm, in radians.
const THUMB_DROOP: f32 = 0.35;

/// The direction of a finger of the left hand at rest. The thumb points half forward, as in VRM's T-pose.
pub(crate) fn finger_direction(finger: usize) -> Vec3 {
    if finger == 0 { Vec3::new(1.0, 0.0, 1.0).normalize() } else { Vec3::X }
}

/// This side's counterpart of a vector on the left.
pub(crate) fn on_side(side: Side, left: Vec3) -> Vec3 {
    left.with_x(left.x * side.sign())
}

/// Which points show how a palm is turned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PalmSource {
    /// Those of a hand tracker.
    Fingers,
    /// A body tracker's index and little knuckles.
    Knuckles,
    /// A depth camera's thumb, which often lands on the wrong side.
    Thumb,
}

/// A palm as it is seen, in the world.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Palm {
    pub wrist: Vec3,
    /// From the wrist to the middle of the knuckles.
    pub along: Vec3,
    /// Towards the thumb's side, square to `along`, as long as the points' lever; NaN if no point shows it.
    pub across: Vec3,
    pub source: PalmSource,
}

impl Palm {
    pub fn of(points: &Points, side: Side, size: f32) -> Option<Self> {
        let wrist = points[side.of(LeftHand)];
        let near = |left| points.get(side.of(left)).filter(|point| point.distance(wrist) < HAND_REACH * size);
        if let (Some(index), Some(little)) = (near(LeftIndexProximal), near(LeftLittleProximal)) {
            let (knuckles, across) = (index.midpoint(little), index - little);
            let has_fingers = near(LeftIndexIntermediate).or(near(LeftMiddleIntermediate)).is_some();
            let own = near(LeftThumbProximal).filter(|_| has_fingers);
            let wrist = own.and_then(|thumb| own_wrist(side, thumb, knuckles, across)).map_or(wrist, |own| {
                wrist.lerp(own, smoothstep(WRIST_AGREEMENT.0, WRIST_AGREEMENT.1, own.distance(wrist) / size))
            });
            let along = knuckles - wrist;
            let source = if has_fingers { PalmSource::Fingers } else { PalmSource::Knuckles };
            let across = across.reject_from_normalized(along.try_normalize()?);
            return Some(Self { wrist, along, across, source });
        }
        let knuckle = near(LeftMiddleProximal).or(near(LeftIndexProximal)).or(near(LeftMiddleTip))?;
        // The tip lengthens the lever, but it also curls, so it counts for less.
        let along = knuckle.lerp(near(LeftMiddleTip).unwrap_or(knuckle), 0.3) - wrist;
        let direction = along.try_normalize()?;
        let thumb = FINGERS[0].into_iter().rev().find_map(near).unwrap_or(Vec3::NAN) - wrist;
        let lift = Quat::from_axis_angle(direction, -THUMB_DROOP * side.sign());
        Some(Self { wrist, along, across: lift * thumb.reject_from_normalized(direction), source: PalmSource::Thumb })
    }

    /// The hand's world rotation, if the points settle it.
    pub fn rotation(&self, side: Side) -> Option<Quat> {
        let left = self.along * side.sign();
        rotation::from_up_left(self.across.cross(left), left)
    }
}

/// Where the wrist of an ordinary hand lies, given its thumb's root and its knuckles.
fn own_wrist(side: Side, thumb: Vec3, knuckles: Vec3, across: Vec3) -> Option<Vec3> {
    let [root, index, little] = [0, 1, 4].map(|finger| on_side(side, ADULT[finger].0));
    let (rest, seen) = (index.midpoint(little) - root, knuckles - thumb);
    let turn = rotation::from_up_left(seen, across)? * rotation::from_up_left(rest, index - little)?.conjugate();
    Some(thumb - turn * root * (seen.length() + across.length()) / (rest.length() + index.distance(little)))
}

/// Measures the bones of the fingers. The two hands are taken to be alike, so one that is never seen is measured too.
#[derive(Debug, Clone)]
pub(super) struct HandEstimator {
    /// As `FINGERS`, by the point that ends each bone.
    bones: [[RobustSamples; 4]; 5],
    width: RobustSamples,
}

impl HandEstimator {
    pub fn new(capacity: usize) -> Self {
        let taken = || RobustSamples::new(2 * capacity);
        Self { bones: std::array::from_fn(|_| std::array::from_fn(|_| taken())), width: taken() }
    }

    pub fn add(&mut self, points: &Points, side: Side, size: f32) -> bool {
        let Some(palm) = Palm::of(points, side, size) else { return false };
        let mut added = self.width.add(palm.across.length());
        let Some(turn) = palm.rotation(side).filter(|_| palm.source == PalmSource::Fingers) else { return added };
        for (measurements, finger) in self.bones.iter_mut().zip(FINGERS) {
            let mut from = palm.wrist;
            for (taken, to) in measurements.iter_mut().zip(finger.map(|left| points[side.of(left)])) {
                added |= taken.add_line(on_side(side, turn.conjugate() * (to - from)), 1.0);
                from = to;
            }
        }
        added
    }

    pub fn estimate(&mut self, body: &mut Proportions, scratch: &mut Vec<f32>) {
        let width = self.width.measured(scratch);
        body.palm_noise = width.map_or(0.0, |width| width.spread / width.value.max(1e-3));
        let mut usual = ByLandmark::all(Vec3::ZERO);
        let (mut seen_sum, mut usual_sum) = (0.0, 0.0);
        for (index, (finger, (root, lengths))) in FINGERS.into_iter().zip(ADULT).enumerate() {
            for (bone, joint) in finger.into_iter().enumerate() {
                usual[joint] = if bone == 0 { root } else { finger_direction(index) * lengths[bone - 1] };
                if let Some(length) = self.bones[index][bone].measured(scratch) {
                    (seen_sum, usual_sum) = (seen_sum + length.value, usual_sum + usual[joint].length());
                }
            }
        }
        let seen_size = if seen_sum > 1e-3 { seen_sum / usual_sum } else { body.size };
        let size = seen_size.clamp(body.size / SIZE_LEEWAY, body.size * SIZE_LEEWAY);
        for (measurements, finger) in self.bones.iter_mut().zip(FINGERS) {
            for (bone, (taken, joint)) in measurements.iter_mut().zip(finger).enumerate() {
                let (length, measured) = (usual[joint].length(), taken.measured(scratch));
                let direction = if bone == 0 { taken.direction.try_normalize() } else { None };
                let seen = measured.map_or(length, |seen| seen.value / seen_size);
                let offset = direction.unwrap_or(usual[joint] / length)
                    * (seen.clamp(length / BONE_LEEWAY, length * BONE_LEEWAY) * size);
                for side in Side::BOTH {
                    body.offsets[side.of(joint)] = on_side(side, offset);
                    body.spread[side.of(joint)] = measured.map_or(0.0, |seen| seen.spread);
                }
            }
        }
    }
}
