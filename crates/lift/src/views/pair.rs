//! Where a second camera stands, its lens and the first one's, and its clock: a bundle adjustment on the body.
//!
//! Both views place each joint, firmly across their line of sight and loosely along it. The fit brings the two places
//! together, and lets each view's distance be wrong in each frame. So the joints themselves are no unknowns.

use glam::{Mat3, Quat, Vec3, Vec3Swizzles};
use nalgebra::{SMatrix, SVector};
use posewright_core::stats::{median_of, median_point, quantile};
use posewright_core::{Transform, rotation};

use super::fuse::{AGREEING, OUTLIER, covariance, miss};
use crate::body::HEEL;
use crate::estimate::Estimate;
use crate::reading::Reading;
use crate::survey::LENSES;

/// The frames that a first look takes, and that the last fit does; and the rounds of each.
const SAMPLES: (usize, usize) = (60, 240);
const ROUNDS: (usize, usize) = (6, 10);
const FEWEST_SAMPLES: usize = 6;
/// The seconds for which a joint's error lasts, so that closer frames count for less.
const LASTS: f32 = 0.4;
/// Poses are alike if their joints are within this of each other, in metres, once they are turned the same way.
const ALIKE: f32 = 0.1;
/// A turn, a shift, two lenses and a clock.
const UNKNOWNS: usize = 9;
/// The step by which each derivative is taken.
const NUDGE: f32 = 4e-3;

type Change = SVector<f64, UNKNOWNS>;

/// What a fit may change, besides the clock.
#[derive(Debug, Clone, Copy)]
pub(super) enum Freedom {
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
    /// The seconds that both show. Then shares of those: in which the lines meet, in which the poses are alike, and in
    /// which the poses are alike though the lines do not meet.
    pub seconds: f32,
    pub agreement: f32,
    pub alike: f32,
    pub displaced: f32,
}

/// A joint as it would have been placed under a focal length `zoom` times as long: on its new line, as deep in the body.
fn zoomed(estimate: &Estimate, point: usize, zoom: f32) -> Vec3 {
    let place = estimate.hips + estimate.points[point];
    let depth = estimate.hips.z * zoom + estimate.points[point].z;
    (place.xy() / (place.z * zoom) * depth).extend(depth)
}

impl Pairing {
    /// From a rough `offset`. None if the views have too little in common there.
    pub fn found(first: &Reading, second: &Reading, offset: f32, freedom: Freedom) -> Option<Self> {
        let mut pairing = Self { offset, ..Self::default() };
        let both = pairing.samples(first, second, SAMPLES.0).0;
        both.get(FEWEST_SAMPLES - 1)?;
        let joints = both.iter().flat_map(|(_, [a, b])| (0..HEEL).map(|point| (b.points[point], a.points[point])));
        let turn = rotation::best_fit(joints, Quat::IDENTITY);
        pairing.pose = Transform::new(turn, median_point(both.iter().map(|(_, [a, b])| a.hips - turn * b.hips))?);
        Some(pairing.fitted(first, second, freedom, SAMPLES.0, ROUNDS.0)).filter(|it| it.doubt().is_finite())
    }

    pub fn refined(self, first: &Reading, second: &Reading, freedom: Freedom) -> Self {
        self.fitted(first, second, freedom, SAMPLES.1, ROUNDS.1)
    }

    /// Of several, the one with the least is the likeliest. A short time fits well by chance.
    pub fn doubt(&self) -> f32 {
        self.miss / (self.seconds * self.agreement).powf(0.35)
    }

    /// Times on the first's clock with both estimates, and the seconds for which each stands.
    fn samples(&self, first: &Reading, second: &Reading, most: usize) -> (Vec<(f32, [Estimate; 2])>, f32) {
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
            Some((time, [first.estimates[frame]?, second.at(time - self.offset)?]))
        };
        (frames.iter().step_by(step).filter_map(both).collect(), step as f32 * first.dt)
    }

    /// `middle` is the performer's place, about which the second camera turns and zooms, so that the unknowns are apart.
    fn changed(&self, by: &Change, middle: Vec3, freedom: Freedom) -> Self {
        let (by, mut next) = (by.map(|value| value as f32), *self);
        next.offset += by[8];
        match freedom {
            Freedom::Scale => next.pose.translation *= by[0].exp(),
            Freedom::Cameras(are_free) => {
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
    fn fitted(mut self, first: &Reading, second: &Reading, freedom: Freedom, most: usize, rounds: usize) -> Self {
        for round in 0..rounds {
            let (both, seconds) = self.samples(first, second, most);
            let middle = median_point(both.iter().map(|(_, [a, _])| a.hips.with_z(a.hips.z * self.zooms[0].exp())))
                .unwrap_or(Vec3::Z);
            let nudged: [Self; UNKNOWNS] =
                std::array::from_fn(|at| self.changed(&(Change::ith(at, NUDGE.into())), middle, freedom));
            // Each frame adds two unknowns of its own, the errors of the distances, which are eliminated at once.
            let (mut normal, mut pull) = (SMatrix::<f64, UNKNOWNS, UNKNOWNS>::identity(), Change::zeros());
            let tolerance = OUTLIER * 2_f32.powi(2 - round.min(2) as i32);
            for (time, [a, b]) in &both {
                let Some(later) = second.at(time - nudged[UNKNOWNS - 1].offset) else { continue };
                let (sights, moved) = (
                    self.sights([a, b]),
                    std::array::from_fn::<_, UNKNOWNS, _>(|at| {
                        nudged[at].sights([a, if at + 1 == UNKNOWNS { &later } else { b }])
                    }),
                );
                let gap = |pairing: &Self, [from_a, from_b]: [Vec3; 2]| from_a - from_b - pairing.pose.translation;
                let (mut own, mut own_pull) = (SMatrix::<f64, 11, 11>::zeros(), SVector::<f64, 11>::zeros());
                let passing = sights.map(|[from_a, from_b]| miss(from_a, from_b, self.pose.translation));
                let trust = (1.0 + (median_of(passing).unwrap_or(0.0) / (tolerance * AGREEING / 4.0)).powi(2)).powi(-2);
                for (point, &[from_a, from_b]) in sights.iter().enumerate() {
                    let spread: Mat3 = covariance(from_a, a.errors[point]) + covariance(from_b, b.errors[point]);
                    let across = from_a.cross(from_b).normalize_or(Vec3::Y);
                    let surprise = passing[point].powi(2) / across.dot(spread * across) / tolerance.powi(2);
                    let weight = spread.as_dmat3().inverse() * f64::from((1.0 + surprise).recip());
                    let now = gap(&self, [from_a, from_b]);
                    let slope = |at: usize| match at {
                        9 => from_a,
                        10 => -from_b,
                        _ => (gap(&nudged[at], moved[at][point]) - now) / NUDGE,
                    };
                    let slopes =
                        SMatrix::<f64, 3, 11>::from_iterator((0..11).flat_map(|at| slope(at).as_dvec3().to_array()));
                    let weighted =
                        slopes.transpose() * SMatrix::<f64, 3, 3>::from_column_slice(&weight.to_cols_array());
                    own += weighted * slopes;
                    own_pull -= weighted * SVector::from(now.as_dvec3().to_array());
                }
                let priors = SVector::from([a, b].map(|it| f64::from(it.distance_error).powi(-2)));
                let Some(inner) = (own.fixed_view::<2, 2>(9, 9) + SMatrix::from_diagonal(&priors)).try_inverse() else {
                    continue;
                };
                let (through, share) =
                    (own.fixed_view::<9, 2>(0, 9) * inner, f64::from(trust * (seconds / LASTS).min(1.0)));
                normal += (own.fixed_view::<9, 9>(0, 0) - through * own.fixed_view::<2, 9>(9, 0)) * share;
                pull += (own_pull.fixed_rows::<9>(0) - through * own_pull.fixed_rows::<2>(9)) * share;
            }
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
            self = self.changed(&step, middle, freedom);
        }
        self.measured(first, second, most)
    }

    fn measured(self, first: &Reading, second: &Reading, most: usize) -> Self {
        let (both, seconds) = self.samples(first, second, most);
        let measure = |(_, [a, b]): &(f32, [Estimate; 2])| {
            let sights = self.sights([a, b]);
            let passing = sights.map(|[from_a, from_b]| miss(from_a, from_b, self.pose.translation));
            let turn =
                rotation::best_fit((0..HEEL).map(|point| (b.points[point], a.points[point])), self.pose.rotation);
            let unlike =
                (0..HEEL).map(|point| a.points[point].distance(turn * b.points[point])).sum::<f32>() / HEEL as f32;
            (
                passing.iter().sum::<f32>() / HEEL as f32,
                unlike < ALIKE,
                rotation::angle_between(a.hips, self.pose.rotation * b.hips),
            )
        };
        let frames: Vec<_> = both.iter().map(measure).collect();
        let share = |holds: fn(&(f32, bool, f32)) -> bool| {
            frames.iter().filter(|it| holds(it)).count() as f32 / frames.len().max(1) as f32
        };
        let mut passing: Vec<f32> = frames.iter().map(|it| it.0).filter(|&miss| miss < AGREEING).collect();
        Self {
            miss: quantile(&mut passing, 0.5).unwrap_or(f32::INFINITY),
            apart: median_of(frames.iter().map(|it| it.2.to_degrees())).unwrap_or(0.0),
            seconds: seconds * frames.len() as f32,
            agreement: share(|it| it.0 < AGREEING),
            alike: share(|it| it.1),
            displaced: share(|it| it.1 && it.0 >= AGREEING),
            ..self
        }
    }
}
