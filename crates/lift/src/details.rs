//! Puts what the trackers of hands and faces gave on a lifted body.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Frame, Measure, Points, Side, rotation};

use crate::body::{self, WRIST};
use crate::estimate::Estimate;
use crate::observation::Observation;

/// Between these gaps in the picture, and in depth as lifted, two hands go from touching to apart. In metres.
const GAP_SEEN: (f32, f32) = (0.02, 0.07);
const GAP_DEEP: (f32, f32) = (0.15, 0.3);
/// From the middle of the ears to the left one and to the nose, for a level gaze, in metres.
const EAR: Vec3 = Vec3::new(0.075, 0.0, 0.0);
const NOSE: Vec3 = Vec3::new(0.0, -0.015, 0.115);

/// One camera's view of a lifted frame.
pub(crate) struct Details<'a> {
    pub observation: &'a Observation<'a>,
    pub estimate: &'a Estimate,
    /// From the first camera's axes to those of the `estimate`, and the body's size over that of the estimate.
    pub level: Quat,
    pub size: f32,
}

fn fingers(side: Side) -> impl Iterator<Item = Landmark> + Clone {
    Landmark::ALL.iter().copied().filter(move |it| it.wrist() == Some(side.of(LeftHand)))
}

impl Details<'_> {
    /// Where a lifted point is, in this camera's axes.
    fn in_view(&self, point: usize) -> Vec3 {
        self.observation
            .pose
            .inverse()
            .apply(self.level.conjugate() * (self.estimate.hips + self.estimate.points[point]))
    }

    /// From one seen point to another that are about `distance` from the camera, in the world. NaN if they have no depth.
    fn way(&self, from: Landmark, to: Landmark, distance: f32) -> Vec3 {
        let Observation { frame, lens, pose, .. } = *self.observation;
        let [from, to] = [from, to].map(|it| frame.points[if lens.is_mirrored { it.mirrored() } else { it }]);
        let metres_deep = match lens.measure {
            Measure::Tracked => 1.0,
            Measure::Image => lens.span().x.abs() * distance,
            _ => f32::NAN,
        };
        let way = ((lens.tangent(to) - lens.tangent(from)) * distance).extend((to.z - from.z) * metres_deep);
        self.level * pose.rotation * way * self.size
    }

    /// Adds the fingers. With `is_alone`, the wrists go onto their lines of sight, and hands that touch are made to.
    ///
    /// A body tracker's own few points of the hand have no ring finger among them, and are lifted with the body.
    pub fn add_hands(&self, frame: &mut Frame, is_alone: bool) {
        let Observation { frame: seen, lens, sighting, .. } = *self.observation;
        let own = |landmark: Landmark| if lens.is_mirrored { landmark.mirrored() } else { landmark };
        let mut count = 0;
        for side in Side::BOTH {
            let (wrist, place) = (side.of(LeftHand), self.in_view(WRIST + side as usize));
            if !self.way(wrist, side.of(LeftRingProximal), place.z).is_finite() {
                continue;
            }
            if is_alone && self.observation.sees(WRIST + side as usize) {
                let miss = sighting.tangents[WRIST + side as usize] * place.z - place.truncate();
                shift(&mut frame.points, side, self.level * miss.extend(0.0) * self.size);
            }
            for finger in fingers(side) {
                frame.set(finger, frame.points[wrist] + self.way(wrist, finger, place.z), seen.confidence(own(finger)));
            }
            count += 1;
        }
        if is_alone && count == 2 {
            let sight = self.level * self.in_view(WRIST).midpoint(self.in_view(WRIST + 1)).normalize();
            touch(&mut frame.points, sight, self.size);
        }
    }

    /// Turns the ears and the nose as a tracked face is turned. Only such a face has a crown.
    pub fn turn_head(&self, points: &mut Points) {
        let place = self.in_view(body::NOSE);
        let [left, up] = [LeftEye, HeadTop].map(|to| self.way(RightEye, to, place.z));
        let Some(turn) = rotation::from_up_left(up.reject_from(left), left).filter(|turn| turn.is_finite()) else {
            return;
        };
        // A face is seen along the line to it, and not along the camera's axis.
        let to_view = self.level * self.observation.pose.rotation;
        let turn = rotation::between(to_view * Vec3::Z, to_view * place) * turn;
        let ears = points.middle(LeftEar);
        for (landmark, offset) in [(LeftEar, EAR), (RightEar, -EAR), (Nose, NOSE)] {
            points[landmark] = ears + turn * offset * self.size;
        }
    }
}

/// Moves a hand, and its elbow by half as much.
fn shift(points: &mut Points, side: Side, by: Vec3) {
    fingers(side).chain([side.of(LeftHand)]).for_each(|landmark| points[landmark] += by);
    points[side.of(LeftLowerArm)] += by / 2.0;
}

/// Hands that meet in the picture, and are about as deep, are brought to one depth along the line of `sight`.
fn touch(points: &mut Points, sight: Vec3, size: f32) {
    let gaps = fingers(Side::Left).flat_map(|left| fingers(Side::Right).map(move |right| (left, right)));
    let gaps = gaps.map(|(left, right)| (points[right] - points[left]) / size).filter(|gap| gap.is_finite());
    // Each pair counts by its nearness in the picture, so that the result does not jump from one to another.
    let nearness = |gap: Vec3| 1.0 - smoothstep(GAP_SEEN.0, GAP_SEEN.1, gap.reject_from_normalized(sight).length());
    let (mut nearest, mut weight, mut sum) = (0.0_f32, 1e-6, 0.0);
    for (gap, near) in gaps.map(|gap| (gap, nearness(gap))) {
        nearest = nearest.max(near);
        weight += near.powi(4);
        sum += near.powi(4) * gap.dot(sight);
    }
    let deep = sum / weight;
    let pull = sight * (deep * size / 2.0 * nearest * (1.0 - smoothstep(GAP_DEEP.0, GAP_DEEP.1, deep.abs())));
    shift(points, Side::Left, pull);
    shift(points, Side::Right, -pull);
}
