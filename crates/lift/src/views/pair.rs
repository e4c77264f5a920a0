//! Where a second camera stands, its lens and the first one's, and its clock: a bundle adjustment on the body.
//!
//! Both views place each joint, firmly across their line of sight and loosely along it. The fit brings the two places
//! together, and lets each view's distance be wrong in each frame. So the joints themselves are no unknowns. It also
//! asks that the limbs keep their lengths.

use glam::{Mat3, Quat, Vec3, Vec3Swizzles};
use nalgebra::{SMatrix, SVector};
use posewright_core::stats::{median_of, median_point, quantile};
use posewright_core::{Transform, rotation};

use super::fuse::{AGREEING, OUTLIER, are_alike, covariance, miss};
use crate::body::{ANKLE, ELBOW, HEEL, HIP, KNEE, SHOULDER, WRIST};
use crate::estimate::Estimate;
use crate::matrix::inverse;
use crate::self_calibration::LENSES;
use crate::single_view::SingleView;

/// The frames that a first look takes, and that the last fit does; and the rounds of each.
const SAMPLES: (usize, usize) = (60, 240);
const ROUNDS: (usize, usize) = (6, 10);
const FEWEST_SAMPLES: usize = 6;
/// The seconds for which a joint's error lasts, so that closer frames count for less.
const LASTS: f32 = 0.4;
/// The network's errors of depth go together over the body and over time, so here they count as this many times larger.
const LOOSER: f32 = 3.0;
/// A fused bone's length varies by this share.
const BONES: f64 = 0.05;
/// Lines of sight pass each other by about this even when all is right, in metres.
const USUAL_MISS: f32 = 0.025;
/// A turn, a shift, two lenses and a clock.
const UNKNOWNS: usize = 9;
/// The step by which each derivative is taken.
const NUDGE: f32 = 4e-3;

const LIMBS: [(usize, usize); 4] = [(SHOULDER, ELBOW), (ELBOW, WRIST), (HIP, KNEE), (KNEE, ANKLE)];

type Change = SVector<f64, UNKNOWNS>;

/// What a fit may change, besides the clock.
#[derive(Debug, Clone, Copy)]
pub(super) enum FreeParameters {
    /// The second camera's place, and each lens for which this is true.
    Cameras([bool; 2]),
    /// Only how far apart they stand.
    Scale,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pairing {
    /// From the second camera's axes to the first's.
    pub pose: Transform,
    /// The logarithms of the factors on the two focal lengths.
    pub zooms: [f32; 2],
    /// The second's first frame, on the first's clock.
    pub offset: f32,
    /// By how much the lines of sight pass each other as a rule, in metres, and the degrees between them.
    pub miss: f32,
    pub apart: f32,
    /// The seconds that both show, each counted as far as the lines meet in it.
    pub evidence: f32,
    /// The shares of the time in common in which the poses are alike, and in which the lines meet too.
    pub alike: f32,
    pub agreement: f32,
    /// How far the one picture's whole body moves against the other's over the take, in metres.
    pub drift: f32,
}

/// A joint as it would have been placed under a focal length `zoom` times as long: on its new line, as deep in the body.
fn zoomed(estimate: &Estimate, point: usize, zoom: f32) -> Vec3 {
    let place = estimate.hips + estimate.points[point];
    let depth = estimate.hips.z * zoom + estimate.points[point].z;
    (place.xy() / (place.z * zoom) * depth).extend(depth)
}

/// A frame's weight, and the logarithm of a bone's length in it: as it is, and under each nudge.
type Length = (f64, [f64; 1 + UNKNOWNS]);

/// Asks that one bone keep its length. This is what shows the angle between two cameras that stand near each other.
fn add_constancy(lengths: &[Length], normal: &mut SMatrix<f64, UNKNOWNS, UNKNOWNS>, pull: &mut Change) {
    let usual = median_of(lengths.iter().map(|it| it.1[0] as f32)).map_or(0.0, f64::from);
    let row = |(share, logs): &Length| {
        let weight = share / (BONES.powi(2) + (logs[0] - usual).powi(2) / f64::from(OUTLIER).powi(2));
        (weight, logs[0], Change::from_fn(|at, _| (logs[1 + at] - logs[0]) / f64::from(NUDGE)))
    };
    let rows = || lengths.iter().filter(|it| it.1.iter().all(|log| log.is_finite())).map(row);
    let total: f64 = rows().map(|row| row.0).sum();
    let (mean, mean_gradient) = rows().fold((0.0, Change::zeros()), |sums, (weight, log, gradient)| {
        (sums.0 + log * weight / total, sums.1 + gradient * weight / total)
    });
    for (weight, log, gradient) in rows() {
        *normal += (gradient - mean_gradient) * (gradient - mean_gradient).transpose() * weight;
        *pull -= (gradient - mean_gradient) * (log - mean) * weight;
    }
}

impl Pairing {
    /// From a rough `offset`. None if the views have too little in common there.
    pub fn found(first: &SingleView, second: &SingleView, offset: f32, free: FreeParameters) -> Option<Self> {
        let mut pairing = Self { offset, ..Self::default() };
        let mut both = pairing.samples(first, second, SAMPLES.0).0;
        both.get(FEWEST_SAMPLES - 1)?;
        let turn_of = |both: &[(f32, [Estimate; 2])]| {
            let joints = both.iter().flat_map(|(_, [a, b])| (0..HEEL).map(|point| (b.points[point], a.points[point])));
            rotation::best_fit(joints, Quat::IDENTITY)
        };
        let rough = turn_of(&both);
        both.retain(|(_, [a, b])| are_alike(a, &b.turned(rough)));
        let turn = turn_of(&both);
        pairing.pose = Transform::new(turn, median_point(both.iter().map(|(_, [a, b])| a.hips - turn * b.hips))?);
        Some(pairing.fitted(first, second, free, SAMPLES.0, ROUNDS.0)).filter(|it| it.evidence > 0.0)
    }

    pub fn refined(self, first: &SingleView, second: &SingleView, free: FreeParameters) -> Self {
        self.fitted(first, second, free, SAMPLES.1, ROUNDS.1)
    }

    /// Times on the first's clock with both estimates, and the seconds for which each stands.
    fn samples(&self, first: &SingleView, second: &SingleView, most: usize) -> (Vec<(f32, [Estimate; 2])>, f32) {
        let shows = |frame: &usize| {
            let other = (*frame as f32 * first.dt - self.offset) / second.dt;
            first.estimates[*frame].is_some()
                && other >= 1.0
                && second.estimates.get(other as usize).is_some_and(Option::is_some)
        };
        let frames: Vec<usize> = (0..first.estimates.len()).filter(shows).collect();
        let step = frames.len().div_ceil(most).max(1);
        let both = |&frame: &usize| {
            let time = frame as f32 * first.dt;
            Some((time, [first.sighted(time)?, second.sighted(time - self.offset)?]))
        };
        (frames.iter().step_by(step).filter_map(both).collect(), step as f32 * first.dt)
    }

    /// `middle` is the performer's place, about which the second camera turns and zooms, so that the unknowns are apart.
    fn changed(&self, by: &Change, middle: Vec3, free: FreeParameters) -> Self {
        let (by, mut next) = (by.map(|value| value as f32), *self);
        next.offset += by[8];
        match free {
            FreeParameters::Scale => next.pose.translation *= by[0].exp(),
            FreeParameters::Cameras(are_free) => {
                next.zooms = [0, 1].map(|view| self.zooms[view] + if are_free[view] { by[6 + view] } else { 0.0 });
                let deeper = |view: usize, at: Vec3| at.with_z(at.z * (next.zooms[view] - self.zooms[view]).exp());
                let turn = (rotation::exp(Vec3::new(by[0], by[1], by[2])) * self.pose.rotation).normalize();
                let shift = deeper(0, middle) - turn * deeper(1, self.pose.inverse().apply(middle));
                next.pose = Transform::new(turn, shift + Vec3::new(by[3], by[4], by[5]));
            }
        }
        next
    }

    /// For each joint, the ways to it from the two cameras, in the first's axes.
    fn sights(&self, [first, second]: [&Estimate; 2]) -> [[Vec3; 2]; HEEL] {
        let zooms = self.zooms.map(f32::exp);
        std::array::from_fn(|point| {
            [zoomed(first, point, zooms[0]), self.pose.rotation * zoomed(second, point, zooms[1])]
        })
    }

    /// Gauss-Newton steps, with weights that fall for the joints and the frames which do not fit.
    fn fitted(
        mut self,
        first: &SingleView,
        second: &SingleView,
        free: FreeParameters,
        most: usize,
        rounds: usize,
    ) -> Self {
        for round in 0..rounds {
            let (mut both, seconds) = self.samples(first, second, most);
            both.retain(|(_, [a, b])| are_alike(a, &b.turned(self.pose.rotation)));
            let middle = median_point(both.iter().map(|(_, [a, _])| a.hips.with_z(a.hips.z * self.zooms[0].exp())))
                .unwrap_or(Vec3::Z);
            let nudged: [Self; UNKNOWNS] =
                std::array::from_fn(|at| self.changed(&(Change::ith(at, NUDGE.into())), middle, free));
            // Each frame adds two unknowns of its own, the errors of the distances, which are eliminated at once.
            let (mut normal, mut pull) = (SMatrix::<f64, UNKNOWNS, UNKNOWNS>::identity(), Change::zeros());
            let tolerance = OUTLIER * 2_f32.powi(2 - round.min(2) as i32);
            let mut bones: [Vec<Length>; 4] = Default::default();
            for (time, [a, b]) in &both {
                let Some(later) = second.sighted(time - nudged[UNKNOWNS - 1].offset) else { continue };
                let sights = self.sights([a, b]);
                let moved: [_; UNKNOWNS] =
                    std::array::from_fn(|at| nudged[at].sights([a, if at + 1 == UNKNOWNS { &later } else { b }]));
                let gap = |pairing: &Self, [from_a, from_b]: [Vec3; 2]| from_a - from_b - pairing.pose.translation;
                let (mut own, mut own_pull) = (SMatrix::<f64, 11, 11>::zeros(), SVector::<f64, 11>::zeros());
                let mut joints = [[Vec3::ZERO; HEEL]; 1 + UNKNOWNS];
                let passing = sights.map(|[from_a, from_b]| miss(from_a, from_b, self.pose.translation));
                let trust = (1.0 + (median_of(passing).unwrap_or(0.0) / (tolerance * AGREEING / 4.0)).powi(2)).powi(-2);
                for (point, &[from_a, from_b]) in sights.iter().enumerate() {
                    let spreads =
                        [(from_a, a), (from_b, b)].map(|(sight, it)| covariance(sight, it.errors[point], LOOSER));
                    let spread: Mat3 = spreads[0] + spreads[1];
                    let gain = spreads[0] * inverse(spread);
                    let now = gap(&self, [from_a, from_b]);
                    joints[0][point] = from_a - gain * now;
                    for at in 0..UNKNOWNS {
                        joints[1 + at][point] = moved[at][point][0] - gain * gap(&nudged[at], moved[at][point]);
                    }
                    let across = from_a.cross(from_b).normalize_or(Vec3::Y);
                    let surprise = passing[point].powi(2) / across.dot(spread * across) / tolerance.powi(2);
                    let weight = spread.as_dmat3().inverse() * f64::from((1.0 + surprise).recip());
                    let derivative = |at: usize| match at {
                        9 => from_a,
                        10 => -from_b,
                        _ => (gap(&nudged[at], moved[at][point]) - now) / NUDGE,
                    };
                    let jacobian = SMatrix::<f64, 3, 11>::from_iterator(
                        (0..11).flat_map(|at| derivative(at).as_dvec3().to_array()),
                    );
                    let weighted =
                        jacobian.transpose() * SMatrix::<f64, 3, 3>::from_column_slice(&weight.to_cols_array());
                    own += weighted * jacobian;
                    own_pull -= weighted * SVector::from(now.as_dvec3().to_array());
                }
                let priors = SVector::from([a, b].map(|it| f64::from(it.distance_error).powi(-2)));
                let Some(inner) = (own.fixed_view::<2, 2>(9, 9) + SMatrix::from_diagonal(&priors)).try_inverse() else {
                    continue;
                };
                let (through, share) =
                    (own.fixed_view::<9, 2>(0, 9) * inner, f64::from(trust * (seconds / LASTS).min(1.0)));
                for (lengths, (from, to)) in bones.iter_mut().zip(LIMBS) {
                    for side in 0..2 {
                        let logs = joints.map(|at| f64::from(at[from + side].distance(at[to + side]).ln()));
                        lengths.push((share, logs));
                    }
                }
                normal += (own.fixed_view::<9, 9>(0, 0) - through * own.fixed_view::<2, 9>(9, 0)) * share;
                pull += (own_pull.fixed_rows::<9>(0) - through * own_pull.fixed_rows::<2>(9)) * share;
            }
            bones.iter().for_each(|lengths| add_constancy(lengths, &mut normal, &mut pull));
            for (view, zoom) in self.zooms.into_iter().enumerate() {
                normal[(6 + view, 6 + view)] += f64::from(LENSES.powi(-2));
                pull[6 + view] -= f64::from(zoom * LENSES.powi(-2));
            }
            let Some(mut step) =
                normal.cholesky().map(|factor| factor.solve(&pull)).filter(|step| step.sum().is_finite())
            else {
                break;
            };
            // No derivative says what lies more than a few frames away.
            step[8] = step[8].clamp(-0.1, 0.1);
            self = self.changed(&step, middle, free);
        }
        self.measured(first, second, most)
    }

    fn measured(self, first: &SingleView, second: &SingleView, most: usize) -> Self {
        let (both, seconds) = self.samples(first, second, most);
        let (mut misses, mut shifts, mut angles) = (Vec::new(), Vec::new(), Vec::new());
        for (_, [a, b]) in both.iter().filter(|(_, [a, b])| are_alike(a, &b.turned(self.pose.rotation))) {
            let (sights, across) = (self.sights([a, b]), a.hips.cross(self.pose.rotation * b.hips).normalize_or_zero());
            let passing = sights.map(|[from_a, from_b]| miss(from_a, from_b, self.pose.translation));
            misses.push(passing.iter().sum::<f32>() / HEEL as f32);
            let gaps = sights.map(|[from_a, from_b]| (from_a - from_b - self.pose.translation).dot(across));
            shifts.push(median_of(gaps).unwrap_or(0.0));
            angles.push(rotation::angle_between(a.hips, self.pose.rotation * b.hips).to_degrees());
        }
        let share = |count: usize| count as f32 / both.len().max(1) as f32;
        let [low, high] = [0.1, 0.9].map(|share| quantile(&mut shifts, share).unwrap_or(0.0));
        Self {
            evidence: misses.iter().map(|miss| seconds / (1.0 + (miss / USUAL_MISS).powi(2))).sum(),
            alike: share(misses.len()),
            agreement: share(misses.iter().filter(|&&miss| miss < AGREEING).count()),
            miss: quantile(&mut misses, 0.5).unwrap_or(f32::INFINITY),
            apart: median_of(angles).unwrap_or(0.0),
            drift: high - low,
            ..self
        }
    }
}
