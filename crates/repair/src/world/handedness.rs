//! Tells a left-handed space by toes, knees and a nose that point backwards from the labelled sides.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Segment};

/// The evidence that it takes to call a space left-handed. A plain standing body gives about 1 either way.
pub(super) const CONVINCING: f32 = 0.15;

/// Trackers exchange the sides of someone whose back is to them, so such a frame counts for this share of another.
const BACK_TURNED: f32 = 0.06;

/// How much a frame's names are believed. The sensor is at the origin of `placed` points, and else looks along Z.
fn belief(points: &Points, placed: bool) -> f32 {
    let ahead = [points.middle(LeftToes) - points.middle(LeftFoot), points[Nose] - points.middle(LeftEar)];
    let to_sensor = if placed { -super::support::centre(points).normalize_or_zero() } else { Vec3::NEG_Z };
    let faces = ahead.into_iter().find_map(Vec3::try_normalize).map_or(1.0, |ahead| ahead.dot(to_sensor));
    BACK_TURNED + (1.0 - BACK_TURNED) * smoothstep(-0.4, -0.1, faces)
}

/// Positive if the space is left-handed, and negative if it is right-handed.
pub(super) fn evidence(samples: &[Points], placed: bool) -> f32 {
    let beliefs: Vec<f32> = samples.iter().map(|points| belief(points, placed)).collect();
    let over_take = |cue: &dyn Fn(&Points) -> f32| {
        let shown = samples.iter().map(cue).zip(&beliefs).filter(|(cue, _)| cue.is_finite());
        let (sum, total) = shown.fold((0.0, 0.0), |(sum, total), (cue, belief)| (sum + cue * belief, total + belief));
        if total > 0.0 { sum / total } else { 0.0 }
    };
    // The turn from one direction to the next, about the body's left.
    let turn = |from: Vec3, to: Vec3, left: Vec3| from.normalize().cross(to.normalize()).dot(left.normalize());
    let mut backwards = 0.0;
    for leg in Limb::LEGS {
        let [hip, knee, ankle, toes] = leg.joints();
        backwards -= over_take(&|p| turn(p[knee] - p[hip], p[ankle] - p[knee], Segment::Pelvis.vector(p)));
        backwards += 0.5
            * over_take(&|p| {
                let tip = p.get(toes).unwrap_or(p[leg.side().of(LeftToeTip)]);
                turn(p[ankle] - p[knee], tip - p[ankle], Segment::Pelvis.vector(p))
            });
    }
    let behind = |p: &Points, line: Vec3| {
        let trunk = Some(Segment::Trunk.vector(p)).filter(|trunk| trunk.is_finite());
        turn(line, trunk.unwrap_or(p[Nose] - p.middle(LeftUpperArm)), Segment::Shoulders.vector(p))
    };
    let skull = |p: &Points| [p.middle(LeftEar), p[Head], p.middle(LeftUpperArm)].into_iter().find(|at| at.is_finite());
    backwards += over_take(&|p| behind(p, p[Nose] - skull(p).unwrap_or(Vec3::NAN)));
    // Hands work in front of the body, but can be clasped behind it: they alone never convince.
    backwards + CONVINCING * over_take(&|p| behind(p, p.middle(LeftHand) - p.middle(LeftUpperArm)))
}
