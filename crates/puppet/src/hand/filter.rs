//! An iterated Kalman filter on the six parameters and their speeds.
//!
//! With the palm on the circle through the tips, the tips cannot tell a roll from a slide along that circle. The filter
//! knows how little each frame says in each direction, so there it coasts, and elsewhere it follows closely.

use std::array::from_fn;

use glam::DVec2;
use nalgebra::SMatrix;

use super::model::{HandModel, HandPose, nearest_turn};

/// The parameters and then their speeds.
const STATES: usize = 12;
const ROLL: usize = 2;
type StateVector = [f64; STATES];
type StateMatrix = [StateVector; STATES];

/// A tip's error at smoothing 1, in hand sizes: half a pixel on a hand of 150.
const TIP_NOISE: f64 = 1.0 / 300.0;
/// How far a resting parameter's speed wanders in a second, in hand sizes (or radians) a second.
const AGILITY: HandPose = [0.1, 0.1, 0.1, 0.2, 0.2, 0.2];
/// A parameter that has just changed speed is expected to again, so that it, and not the others, takes up the motion.
const LIVELINESS_GAIN: f64 = 0.5;
const LIVELINESS_SECONDS: f64 = 0.2;
/// A frame whose squared, normalised innovation is above this (chi-squared, 6 degrees, 99.9%) is a sudden move.
const SUDDEN: f64 = 22.5;
/// Each try at a sudden move allows this many times the variance.
const SUDDEN_GROWTH: f64 = 6.0;
const SUDDEN_TRIES: i32 = 10;
/// The most that a speed can wander in a second, squared. A wrist turns much less briskly than fingers flick.
const MOST_NOISE_DENSITY: HandPose = [1e3, 1e3, 10.0, 1e3, 1e3, 1e3];
/// Real fingers also move sideways. A move that no wrist could make is put down to that: each further try lets the
/// tips be this many times the variance off their lines, up to so many hand sizes, and for about so many seconds.
const SLACK_GROWTH: f64 = 4.0;
const MOST_SLACK: f64 = 0.2;
const SLACK_SECONDS: f64 = 3.0;
/// The fastest roll, in radians a second. Without a limit, a whole turn in each frame would fit the tips as well.
const FASTEST_ROLL: f64 = 15.0;
/// A second of frames says that the hand is upright to within this many radians, at the most slack.
const ROLL_PULL: f64 = 0.15;
const ITERATIONS: usize = 3;
/// Seconds in which a speed dies away, with all three tips in sight and without.
const COAST_SECONDS: [f64; 2] = [1.5, 0.2];
/// A second of frames says that a length is its calibrated one to within this many hand sizes. It matters only where
/// the tips say nothing, and keeps the palm from sliding round the circle for good.
const LENGTH_PULL: f64 = 0.15;
/// A finger that is far from that length was put there, so its doubt grows by this share of the distance.
const PULL_EASING: f64 = 1.0;
/// The shortest and longest that a finger can be, as shares of its calibrated length.
const LENGTH_LIMITS: (f64, f64) = (0.1, 3.0);
/// How far the pose may be from a first guess, and how fast it may be moving, in hand sizes (a second).
const FIRST_DEVIATION: f64 = 0.15;
const FIRST_SPEED_DEVIATION: f64 = 1.0;

#[derive(Debug, Clone)]
pub(crate) struct KalmanFilter {
    /// Pixels in one unit of each parameter's noise: the hand's size, or 1 for the roll.
    units: HandPose,
    tip_variance: f64,
    state: StateVector,
    covariance: StateMatrix,
    /// Recent squared change of speed, per second.
    liveliness: HandPose,
    /// The variance of the tips off their lines, beyond noise, in square pixels.
    slack: f64,
}

/// What one step leaves for the backward pass.
#[derive(Debug, Clone)]
pub(crate) struct SmootherStep {
    before: StateVector,
    predicted: StateVector,
    after: StateVector,
    gain: StateMatrix,
}

impl KalmanFilter {
    /// Starts from a pose that is `known`, as at calibration, or only a guess.
    pub fn new(model: &HandModel, smoothing: f64, pose: HandPose, known: bool) -> Self {
        let units = from_fn(|i| if i == ROLL { 1.0 } else { model.size });
        let doubt = [if known { TIP_NOISE } else { FIRST_DEVIATION }, FIRST_SPEED_DEVIATION];
        Self {
            units,
            tip_variance: (TIP_NOISE * smoothing * model.size).powi(2),
            state: from_fn(|i| pose.get(i).copied().unwrap_or(0.0)),
            covariance: from_fn(|i| from_fn(|j| if i == j { (doubt[i / 6] * units[i % 6]).powi(2) } else { 0.0 })),
            liveliness: [0.0; 6],
            slack: 0.0,
        }
    }

    pub fn pose(&self) -> HandPose {
        from_fn(|i| self.state[i])
    }

    /// Moves on by `seconds`, above zero, to a frame with these tips.
    pub fn step(
        &mut self,
        model: &HandModel,
        seconds: f64,
        tips: &[Option<DVec2>; 3],
        link: Option<&mut Option<SmootherStep>>,
    ) {
        let keep = (-seconds / COAST_SECONDS[usize::from(tips.contains(&None))]).exp();
        let advance = |row: &StateVector| -> StateVector {
            from_fn(|i| if i < 6 { row[i] + seconds * row[i + 6] } else { keep * row[i] })
        };
        let predicted = advance(&self.state);
        let half = self.covariance.map(|row| advance(&row));
        let carried = transposed(&half).map(|row| advance(&row));

        self.slack *= (-seconds / SLACK_SECONDS).exp();
        let mut boost = 1.0;
        let (prior, mut state, covariance) = loop {
            let prior = self.with_process_noise(carried, seconds, boost);
            let (state, covariance, innovation) = self.correct(model, seconds, tips, &predicted, &prior);
            if innovation <= SUDDEN || boost >= SUDDEN_GROWTH.powi(SUDDEN_TRIES) {
                break (prior, state, covariance);
            }
            if self.noise_density(ROLL, boost) >= MOST_NOISE_DENSITY[ROLL] {
                self.slack = (SLACK_GROWTH * self.slack.max(self.tip_variance)).min((MOST_SLACK * model.size).powi(2));
            }
            boost *= SUDDEN_GROWTH;
        };
        if !state.iter().all(|value| value.is_finite()) {
            return;
        }
        state[ROLL + 6] = state[ROLL + 6].clamp(-FASTEST_ROLL, FASTEST_ROLL);
        let fresh = 1.0 - (-seconds / LIVELINESS_SECONDS).exp();
        for (i, liveliness) in self.liveliness.iter_mut().enumerate() {
            *liveliness += fresh * ((state[i + 6] - predicted[i + 6]).powi(2) / seconds - *liveliness);
        }
        if let Some(link) = link {
            *link =
                divide(&half, &prior).map(|gain| SmootherStep { before: self.state, predicted, after: state, gain });
        }
        (self.state, self.covariance) = (state, covariance);
    }

    fn noise_density(&self, i: usize, boost: f64) -> f64 {
        let usual = (AGILITY[i] * self.units[i]).powi(2) + LIVELINESS_GAIN * self.liveliness[i];
        (boost * usual).min(MOST_NOISE_DENSITY[i] * self.units[i].powi(2))
    }

    fn with_process_noise(&self, mut covariance: StateMatrix, seconds: f64, boost: f64) -> StateMatrix {
        for i in 0..6 {
            let density = self.noise_density(i, boost);
            covariance[i][i] += density * seconds.powi(3) / 3.0;
            covariance[i][i + 6] += density * seconds.powi(2) / 2.0;
            covariance[i + 6][i] += density * seconds.powi(2) / 2.0;
            covariance[i + 6][i + 6] += density * seconds;
        }
        covariance
    }

    /// The state and covariance after the tips, and the squared, normalised innovation.
    fn correct(
        &self,
        model: &HandModel,
        seconds: f64,
        tips: &[Option<DVec2>; 3],
        predicted: &StateVector,
        prior: &StateMatrix,
    ) -> (StateVector, StateMatrix, f64) {
        let (mut state, mut covariance, mut innovation) = (*predicted, *prior, 0.0);
        for _ in 0..ITERATIONS {
            let around = state;
            (state, covariance, innovation) = (*predicted, *prior, 0.0);
            for (finger, tip) in tips.iter().enumerate() {
                let Some(tip) = tip else { continue };
                let (line, length) = (model.line(finger, around[ROLL]), around[3 + finger]);
                let residual = *tip - DVec2::new(around[0], around[1]) - line * length;
                let along = (line, (3 + finger, 1.0), self.tip_variance);
                let across = (line.perp(), (ROLL, length), self.tip_variance + self.slack);
                for (axis, own, variance) in [along, across] {
                    let jacobian = [(0, axis.x), (1, axis.y), own];
                    let moved: f64 = jacobian.iter().map(|&(i, derivative)| derivative * (state[i] - around[i])).sum();
                    innovation += observe(&mut state, &mut covariance, &jacobian, residual.dot(axis) - moved, variance);
                }
            }
            for i in 3..6 {
                let residual = model.rest[i] - state[i];
                let variance = ((LENGTH_PULL * model.size).powi(2) + (PULL_EASING * residual).powi(2)) / seconds;
                observe(&mut state, &mut covariance, &[(i, 1.0)], residual, variance);
            }
            if self.slack > self.tip_variance {
                let residual = nearest_turn(0.0, state[ROLL]) - state[ROLL];
                let variance = (ROLL_PULL * MOST_SLACK * model.size).powi(2) / (self.slack * seconds);
                observe(&mut state, &mut covariance, &[(ROLL, 1.0)], residual, variance);
            }
            for i in 3..6 {
                let allowed = state[i].clamp(LENGTH_LIMITS.0 * model.rest[i], LENGTH_LIMITS.1 * model.rest[i]);
                if allowed != state[i] {
                    let residual = allowed - state[i];
                    observe(&mut state, &mut covariance, &[(i, 1.0)], residual, self.tip_variance);
                }
            }
        }
        (state, covariance, innovation)
    }
}

/// Takes in one linear measurement, and gives its squared, normalised innovation.
fn observe(
    state: &mut StateVector,
    covariance: &mut StateMatrix,
    jacobian: &[(usize, f64)],
    residual: f64,
    variance: f64,
) -> f64 {
    let shared: StateVector =
        from_fn(|row| jacobian.iter().map(|&(i, derivative)| derivative * covariance[row][i]).sum());
    let total = variance + jacobian.iter().map(|&(i, derivative)| derivative * shared[i]).sum::<f64>().max(0.0);
    for ((value, row), own) in state.iter_mut().zip(covariance).zip(shared) {
        *value += own * residual / total;
        row.iter_mut().zip(shared).for_each(|(cell, other)| *cell -= own * other / total);
    }
    residual * residual / total
}

fn transposed(matrix: &StateMatrix) -> StateMatrix {
    from_fn(|i| from_fn(|j| matrix[j][i]))
}

/// `top` times the inverse of `bottom`, by Cholesky's factors. `None` unless `bottom` is positive definite.
fn divide(top: &StateMatrix, bottom: &StateMatrix) -> Option<StateMatrix> {
    // Our rows are nalgebra's columns, so this solves the transposed system, whose `bottom` is the same.
    let solved =
        SMatrix::<f64, STATES, STATES>::from(*bottom).cholesky()?.solve(&SMatrix::<f64, STATES, STATES>::from(*top));
    Some(solved.into())
}

/// Lets each pose profit from the later frames (Rauch, Tung and Striebel). `links[n]` leads to frame `n`.
pub(crate) fn smooth_backward(poses: &mut [Option<HandPose>], links: &[Option<SmootherStep>]) {
    let mut later: Option<StateVector> = None;
    for (frame, link) in links.iter().enumerate().skip(1).rev() {
        later = link.as_ref().map(|link| {
            let later = later.unwrap_or(link.after);
            from_fn(|i| {
                link.before[i] + (0..STATES).map(|j| link.gain[i][j] * (later[j] - link.predicted[j])).sum::<f64>()
            })
        });
        if let Some(state) = later {
            poses[frame - 1] = Some(from_fn(|i| state[i]));
        }
    }
}
