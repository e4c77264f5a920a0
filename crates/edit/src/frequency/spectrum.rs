//! The Fourier coefficients of every curve of a motion.

use posewright_core::{Axis, Clip};
use posewright_motion::fourier::Fft;

use super::curves::{CurveKind, JointChoice, JointCurves};
use super::fourier::fine_power;
use super::predict::continuation;
use crate::EditError;

/// Peaks are looked for on a grid at least this much finer than the coefficients'.
const FINER: usize = 4;
/// A curve whose waves are smaller than this, in radians or metres, has no period.
const LEAST_WAVE: f64 = 1e-5;

/// The waves in a motion.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// The hertz from one coefficient to the next. The first is at zero.
    pub frequency_step: f64,
    /// The period, in seconds, of the strongest wave in all the rotations together.
    pub dominant_period: Option<f64>,
    /// Three for each joint that turns, and three for each that moves, in the skeleton's order.
    pub curves: Vec<CurveSpectrum>,
}

/// One curve as `slope * t + Σ cosines[k] cos(2π f t) + sines[k] sin(2π f t)`, with `f` = `k` frequency steps.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CurveSpectrum {
    /// The joint's name.
    pub joint: String,
    /// What the curve measures, and so its unit.
    pub kind: CurveKind,
    /// X, Y or Z.
    pub axis: Axis,
    /// The steady change, per second, without which the curve's end would meet its start.
    pub slope: f64,
    /// The first is the constant term.
    pub cosines: Vec<f32>,
    /// As many as the cosines.
    pub sines: Vec<f32>,
    /// Each wave's mean square. Together they make the variance of the curve less its slope; the first is zero.
    pub power: Vec<f32>,
    /// The period, in seconds, of its strongest wave, found between the coefficients. None if nothing repeats.
    pub dominant_period: Option<f64>,
}

impl CurveSpectrum {
    /// The height of each wave. The first is zero.
    pub fn amplitudes(&self) -> impl Iterator<Item = f32> {
        let waves = self.cosines.iter().zip(&self.sines).skip(1);
        std::iter::once(0.0).chain(waves.map(|(cosine, sine)| cosine.hypot(*sine)))
    }

    /// The root mean square of all its waves.
    pub fn spread(&self) -> f32 {
        self.power.iter().sum::<f32>().sqrt()
    }
}

/// Takes each moving curve of the chosen joints apart into waves.
pub fn spectrum(clip: &Clip, only: &JointChoice) -> Result<Spectrum, EditError> {
    let (chosen, count, frame_time) = (only.mask(clip.skeleton())?, clip.frame_count(), clip.frame_time());
    let (mut fft, fine) = (Fft::default(), (FINER * count).next_power_of_two());
    let period = |power: &[f64]| peak(power, count).map(|cycles| fine as f64 * frame_time / cycles);
    let (mut together, mut found) = (vec![0.0; fine / 2 + 1], Vec::new());
    for curves in JointCurves::of(clip, &chosen) {
        for (index, values) in curves.axes.iter().enumerate() {
            let power = fine_power(&mut fft, values, fine);
            if curves.kind == CurveKind::Rotation && !curves.is_travel(index) {
                together.iter_mut().zip(&power).for_each(|(sum, power)| *sum += power);
            }
            let rise = (continuation(values, 1)[0] - values[0]) / count as f64;
            let closed = values.iter().enumerate().map(|(frame, value)| value - rise * frame as f64).collect();
            let mut curve = CurveSpectrum {
                joint: clip.skeleton().joints()[curves.joint].name.clone(),
                kind: curves.kind,
                axis: Axis::ALL[index],
                slope: rise / frame_time,
                cosines: Vec::new(),
                sines: Vec::new(),
                power: Vec::new(),
                dominant_period: period(&power),
            };
            for (cycles, coefficient) in fft.forward(closed).into_iter().enumerate() {
                // The constant and the fastest wave have no twin among the negative frequencies.
                let twins = if cycles == 0 || 2 * cycles == count { 1.0 } else { 2.0 };
                let wave = coefficient * twins / count as f64;
                curve.cosines.push(wave.re as f32);
                curve.sines.push(-wave.im as f32);
                curve.power.push(if cycles == 0 { 0.0 } else { (wave.norm_sqr() / twins) as f32 });
            }
            found.push(curve);
        }
    }
    Ok(Spectrum {
        frequency_step: (count as f64 * frame_time).recip(),
        dominant_period: period(&together),
        curves: found,
    })
}

/// Where the highest peak of `power` lies, between its entries, among waves that fit in `count` frames at least once.
fn peak(power: &[f64], count: usize) -> Option<f64> {
    let slowest = (2 * (power.len() - 1)).div_ceil(count).max(1);
    // Under a Hann window a wave's coefficient is a quarter of its height times the count.
    let least = (LEAST_WAVE * count as f64 / 4.0).powi(2);
    let is_peak = |&at: &usize| power[at] > least && power[at] > power[at - 1] && power[at] >= power[at + 1];
    let at = (slowest..power.len() - 1).filter(is_peak).max_by(|&a, &b| power[a].total_cmp(&power[b]))?;
    let [before, top, after] = [at - 1, at, at + 1].map(|index| power[index].sqrt());
    Some(at as f64 + 0.5 * (before - after) / (before - 2.0 * top + after))
}
