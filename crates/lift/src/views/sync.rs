//! The seconds by which one view starts after another, roughly: from how the poses go, or from the sound.

use glam::{Mat3, Quat, Vec3};
use posewright_core::rotation;
use posewright_motion::fourier::{Complex, Fft};

use crate::body::HEEL;
use crate::single_view::SingleView;

/// The seconds between the poses that are compared.
const STEP: f32 = 1.0 / 30.0;
/// Two views have at least this many seconds in common, and this share of the shorter.
const LEAST_OVERLAP: (f32, f32) = (0.8, 0.45);
/// Gait and exercise repeat, so this many offsets are tried, which are this many seconds apart or more.
const TRIED: (usize, f32) = (4, 0.25);
/// A sound's best match must be this many times as good as any that is more than these many steps from it.
const DISTINCT: (f64, usize) = (1.6, 20);

/// Cross-correlations of signals of two lengths. Entry `lag + second - 1` sums `first[t + lag] * second[t]`.
struct Correlator {
    lengths: [usize; 2],
    fft: Fft,
}

type Coefficients = Vec<Complex<f64>>;

impl Correlator {
    fn size(&self) -> usize {
        (self.lengths[0] + self.lengths[1]).next_power_of_two()
    }

    fn spectrum(&mut self, signal: impl Iterator<Item = f32>) -> Coefficients {
        let size = self.size();
        self.fft.forward(signal.map(f64::from).chain(std::iter::repeat(0.0)).take(size).collect())
    }

    /// Of all the `pairs`, added up.
    fn sum<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a Coefficients, &'a Coefficients)>) -> Vec<f64> {
        let size = self.size();
        let mut product = vec![Complex::default(); size / 2 + 1];
        for (first, second) in pairs {
            product.iter_mut().zip(first.iter().zip(second)).for_each(|(sum, (a, b))| *sum += a * b.conj());
        }
        let mut sums = self.fft.inverse(product, size);
        sums.rotate_right(self.lengths[1] - 1);
        sums[..self.lengths[0] + self.lengths[1] - 1].iter().map(|sum| sum / size as f64).collect()
    }
}

/// The offsets at which one turn best takes the poses of `second` to those of `first`, the best first.
pub(super) fn by_motion(first: &SingleView, second: &SingleView) -> Vec<f32> {
    let poses = [first, second].map(|view| {
        let steps = (view.estimates.len() as f32 * view.dt / STEP) as usize + 1;
        (0..steps).map(|step| view.at(step as f32 * STEP).map(|it| it.points)).collect::<Vec<_>>()
    });
    let mut fft = Correlator { lengths: poses.each_ref().map(Vec::len), fft: Fft::default() };
    let mut spectra = |value: &dyn Fn(&[Vec3]) -> f32| {
        poses.each_ref().map(|all| fft.spectrum(all.iter().map(|pose| pose.map_or(0.0, |it| value(&it[..HEEL])))))
    };
    let present = spectra(&|_| 1.0);
    let squares = spectra(&|pose| pose.iter().map(|point| point.length_squared()).sum());
    let parts: Vec<_> = (0..3 * HEEL).map(|part| spectra(&|pose| pose[part / 3][part % 3])).collect();
    let counts = fft.sum([(&present[0], &present[1])]);
    let squares = fft.sum([(&squares[0], &present[1]), (&present[0], &squares[1])]);
    let products: Vec<_> = (0..9)
        .map(|entry| fft.sum(parts.chunks(3).map(|point| (&point[entry % 3][0], &point[entry / 3][1]))))
        .collect();

    let shorter = poses.iter().map(|all| all.iter().flatten().count()).min().unwrap_or(0);
    let least = f64::from((LEAST_OVERLAP.0 / STEP).max(LEAST_OVERLAP.1 * shorter as f32));
    let residual = |lag: usize| {
        let product = Mat3::from_cols_array(&std::array::from_fn(|entry| (products[entry][lag] / counts[lag]) as f32));
        let pairs = (0..3).map(|axis| (Vec3::AXES[axis], product.col(axis)));
        let turn = rotation::best_fit(pairs.clone(), Quat::IDENTITY);
        (squares[lag] / counts[lag]) as f32 - 2.0 * pairs.map(|(from, to)| (turn * from).dot(to)).sum::<f32>()
    };
    // A short overlap fits well by chance.
    let mut costs: Vec<(f32, f32)> = (0..counts.len())
        .filter(|&lag| counts[lag] >= least)
        .map(|lag| (residual(lag) * (counts[lag] as f32).powf(-0.5), (lag as f32 + 1.0 - fft.lengths[1] as f32) * STEP))
        .collect();
    let is_dip =
        |at: usize| costs[at.saturating_sub(1)..(at + 2).min(costs.len())].iter().all(|other| other.0 >= costs[at].0);
    costs = (0..costs.len()).filter(|&at| is_dip(at)).map(|at| costs[at]).collect();
    let mut offsets: Vec<f32> = Vec::new();
    while offsets.len() < TRIED.0
        && let Some(&(_, best)) = costs.iter().min_by(|a, b| a.0.total_cmp(&b.0))
    {
        offsets.push(best);
        costs.retain(|&(_, offset)| (best - offset).abs() > TRIED.1);
    }
    offsets
}

/// The steps by which the `second` loudness starts after the `first`, if their onsets match at one offset alone.
pub(super) fn by_sound(first: &[f32], second: &[f32]) -> Option<f32> {
    let onsets = |loudness: &[f32]| {
        let rises: Vec<f32> =
            loudness.windows(2).map(|pair| ((pair[1] + 1e-4) / (pair[0] + 1e-4)).ln().max(0.0).powi(2)).collect();
        let usual = posewright_core::stats::mean(rises.iter().copied())?;
        Some(rises.iter().map(|rise| rise - usual).collect::<Vec<f32>>())
    };
    let both = [onsets(first)?, onsets(second)?];
    let mut fft = Correlator { lengths: both.each_ref().map(Vec::len), fft: Fft::default() };
    let [first, second] = both.map(|onsets| fft.spectrum(onsets.into_iter()));
    let matches = fft.sum([(&first, &second)]);
    let (best, height) = matches.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
    let is_rival = |(lag, other): (usize, &f64)| lag.abs_diff(best) > DISTINCT.1 && other * DISTINCT.0 >= *height;
    (!matches.iter().enumerate().any(is_rival)).then(|| best as f32 + 1.0 - fft.lengths[1] as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claps_line_up_and_a_steady_beat_does_not() {
        let sound =
            |claps: &[usize]| (0..900).map(|at| if claps.contains(&at) { 0.5 } else { 0.01 }).collect::<Vec<f32>>();
        assert_eq!(by_sound(&sound(&[200, 310, 700]), &sound(&[63, 173, 563])), Some(137.0));
        assert_eq!(by_sound(&sound(&[63, 173, 563]), &sound(&[200, 310, 700])), Some(-137.0));
        let beat = sound(&(1..18).map(|beat| 50 * beat).collect::<Vec<_>>());
        assert_eq!((by_sound(&beat, &beat), by_sound(&beat, &[]), by_sound(&beat, &sound(&[]))), (None, None, None));
    }
}
