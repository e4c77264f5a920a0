//! One frame as the network reads it. `train/features.py` does the same.

use std::array::from_fn;

use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use posewright_core::{Frame, Measure};

use crate::body::{COUNT, HEEL, NOSE, PerPoint, mirrored, tracked_as};
use crate::lens::Lens;

const PER_POINT: usize = 7;
pub(crate) const INPUTS: usize = PER_POINT * COUNT + 6;
/// The seconds from one of the network's steps to the next, as near as the frames allow.
pub(crate) const USUAL_STEP: f32 = 1.0 / 15.0;
/// The shortest and the longest step that it was trained on.
const STEPS: (f32, f32) = (0.048, 0.11);
/// No input lies further from the body's middle than this many times its spread.
const FURTHEST: f32 = 5.0;
/// Fewer of the limbs' joints and the nose than this are no body.
const FEWEST_ANCHORS: usize = 3;
/// A body's spread, as a tangent: from someone 200 m off to someone against the lens.
const SPREADS: std::ops::Range<f32> = 2e-3..5.0;
/// A point with a larger tangent than this, 84 degrees off the axis, is a damaged number.
const WIDEST: f32 = 10.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sighting {
    /// NaN for a point that the tracker did not give.
    pub tangents: PerPoint<Vec2>,
    pub visibility: PerPoint<f32>,
    /// From the body's middle, in the network's units.
    depths: PerPoint<f32>,
    measure: Measure,
    /// From the axes of a camera that is turned to the body, to the real one's.
    pub turn: Mat3,
    /// The body's radius of gyration in the picture, as a tangent.
    pub spread: f32,
    /// In the turned camera, in spreads.
    points: PerPoint<Vec2>,
}

/// What the network is told of the step before.
#[derive(Clone, Copy)]
pub(crate) struct Before<'a> {
    pub sighting: &'a Sighting,
    pub seconds: f32,
}

fn through(turn: &Mat3, tangent: Vec2) -> Vec2 {
    let ray = turn.transpose() * tangent.extend(1.0);
    ray.xy() / ray.z.max(0.1)
}

impl Sighting {
    /// None if the frame shows no body.
    pub fn of(frame: &Frame, lens: &Lens) -> Option<Self> {
        let landmarks: PerPoint<_> = from_fn(|at| tracked_as(if lens.is_mirrored { mirrored(at) } else { at }));
        let tangent = |landmark| Some(lens.tangent(frame.points[landmark])).filter(|it| it.length() < WIDEST);
        let tangents = landmarks.map(|landmark| tangent(landmark).unwrap_or(Vec2::NAN));
        let visibility = landmarks.map(|landmark| frame.confidence(landmark));

        let is_anchor = |at: usize| (at < HEEL || at == NOSE) && tangents[at].is_finite();
        let anchors = || (0..COUNT).filter(|&at| is_anchor(at)).map(|at| (at, 0.02 + visibility[at].powi(2)));
        let total: f32 = anchors().map(|(_, weight)| weight).sum();
        let mean =
            |value: &dyn Fn(usize) -> Vec3| anchors().map(|(at, weight)| value(at) * weight).sum::<Vec3>() / total;
        anchors().nth(FEWEST_ANCHORS - 1)?;
        let middle = mean(&|at| tangents[at].extend(frame.points[landmarks[at]].z));
        let turn = Mat3::from_quat(Quat::from_rotation_arc(Vec3::Z, middle.with_z(1.0).normalize()));
        let turned = tangents.map(|tangent| through(&turn, tangent));
        let spread = mean(&|at| Vec3::splat(turned[at].length_squared())).x.sqrt();
        let unit = match lens.measure {
            Measure::Tracked => 4.0,
            Measure::Image => 0.6 * lens.span().x.abs() / spread,
            _ => 0.0,
        };
        SPREADS.contains(&spread).then(|| Self {
            tangents,
            visibility,
            depths: landmarks.map(|landmark| (frame.points[landmark].z - middle.z) * unit),
            measure: lens.measure,
            turn,
            spread,
            points: turned.map(|point| point / spread),
        })
    }

    /// The same of the body's mirror image.
    pub fn mirrored(&self) -> Self {
        let reflect = |points: &PerPoint<Vec2>| from_fn(|at| points[mirrored(at)] * Vec2::new(-1.0, 1.0));
        let mirror = Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0));
        Self {
            tangents: reflect(&self.tangents),
            visibility: from_fn(|at| self.visibility[mirrored(at)]),
            depths: from_fn(|at| self.depths[mirrored(at)]),
            turn: mirror * self.turn * mirror,
            points: reflect(&self.points),
            ..*self
        }
    }

    /// A point in the turned camera as the network has it; zero if it was not given.
    pub fn pictured(&self, point: usize) -> Vec2 {
        let place = self.points[point];
        if place.is_finite() { place.clamp(Vec2::splat(-FURTHEST), Vec2::splat(FURTHEST)) } else { Vec2::ZERO }
    }

    /// Fills the network's `inputs`. A camera that `is_steady` shows how points move; another only how the pose changes.
    pub fn describe(&self, before: Option<Before>, is_steady: bool, inputs: &mut [f32]) {
        let (each, whole) = inputs.split_at_mut(PER_POINT * COUNT);
        for (at, own) in each.chunks_exact_mut(PER_POINT).enumerate() {
            let speed = |Before { sighting, seconds }| {
                let was = if is_steady {
                    through(&self.turn, sighting.tangents[at]) / self.spread
                } else {
                    sighting.points[at]
                };
                ((self.points[at] - was) * (10.0 * USUAL_STEP / seconds)).map(f32::asinh) * 0.7
            };
            let speed = before.map(speed).filter(|speed| speed.is_finite()).unwrap_or_default();
            let (place, depth) = (self.pictured(at), self.depths[at].clamp(-FURTHEST, FURTHEST));
            own.copy_from_slice(&if self.tangents[at].is_finite() {
                [place.x, place.y, depth, 2.0 * self.visibility[at] - 1.0, speed.x, speed.y, 0.0]
            } else {
                [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
            });
        }
        let step = before.map_or(USUAL_STEP, |before| before.seconds.clamp(STEPS.0, STEPS.1));
        whole.copy_from_slice(&[
            (7.0 * self.spread).ln().clamp(-1.5, 1.8),
            3.0 * (step / USUAL_STEP).ln(),
            f32::from(before.is_none()),
            f32::from(is_steady),
            f32::from(self.measure == Measure::Image),
            f32::from(self.measure == Measure::Tracked),
        ]);
    }
}
