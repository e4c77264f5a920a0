//! Tail probabilities and critical values.

use std::f64::consts::{SQRT_2, TAU};

use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, FisherSnedecor, StudentsT};
use statrs::function::erf::erfc;

/// The grid over the largest of the normal values: its step in standard deviations, and its steps on either side.
const NORMAL_STEP: f64 = 0.125;
const NORMAL_STEPS: i32 = 64;
/// In standard deviations. The chance of a wider range is below the smallest `f64`.
const WIDEST_RANGE: f64 = 56.0;
/// The longest step over the logarithm of the estimated standard deviation.
const LOG_SCALE_STEP: f64 = 0.05;
/// A term that is this share of its sum ends the sum.
const NEGLIGIBLE: f64 = 1e-14;
/// Critical values lie between these.
const CRITICAL_BOUNDS: (f64, f64) = (1e-2, 1e9);
/// Halvings of the bounds' logarithm bring a critical value within 10%. Secant steps then settle it to this share.
const HALVINGS: usize = 8;
const MOST_SECANT_STEPS: usize = 20;
const SETTLED: f64 = 1e-11;

/// The chance of `successes` or more in `trials`.
pub fn binomial_tail(successes: usize, trials: usize, chance: f64) -> Option<f64> {
    let binomial = Binomial::new(chance, trials as u64).ok()?;
    Some(successes.checked_sub(1).map_or(1.0, |fewer| binomial.sf(fewer as u64)))
}

pub fn f_tail(f: f64, df: f64, error_df: f64) -> Option<f64> {
    Some(FisherSnedecor::new(df, error_df).ok()?.sf(f))
}

pub fn chi_squared_tail(value: f64, df: f64) -> Option<f64> {
    Some(ChiSquared::new(df).ok()?.sf(value))
}

/// The value that Student's t exceeds in size with chance `alpha`.
pub fn t_critical(alpha: f64, df: usize) -> Option<f64> {
    let t = StudentsT::new(0.0, 1.0, df as f64).ok()?;
    Some(critical(alpha, |value| 2.0 * t.sf(value)))
}

/// The range of `means` normal values over an estimate of their standard deviation with `df` degrees of freedom.
///
/// Both integrands are smooth and die away on either side, where the trapezoidal rule converges geometrically. The
/// tail is integrated itself, not taken from 1, so small probabilities keep their digits.
#[derive(Debug, Clone, Copy)]
pub struct StudentizedRange {
    /// At least 2.
    pub means: usize,
    /// At least 1.
    pub df: usize,
}

impl StudentizedRange {
    /// The chance of a value above `q`.
    pub fn tail(self, q: f64) -> f64 {
        let df = self.df as f64;
        let step = LOG_SCALE_STEP.min(0.5 / (2.0 * df).sqrt());
        let (mut tail, mut total) = (0.0, 0.0);
        for (first, direction) in [(0, 1.0), (1, -1.0)] {
            for index in first.. {
                let log_scale = direction * step * f64::from(index);
                // The density of the logarithm of √(χ²/df), over its peak.
                let weight = (df * (log_scale - 0.5 * (2.0 * log_scale).exp_m1())).exp();
                total += weight;
                tail += weight * self.range_tail(q * log_scale.exp());
                if weight <= NEGLIGIBLE * if direction > 0.0 { total } else { tail } {
                    break;
                }
            }
        }
        (tail / total).min(1.0)
    }

    /// The value that is exceeded with chance `alpha`.
    pub fn critical(self, alpha: f64) -> f64 {
        critical(alpha, |q| self.tail(q))
    }

    /// The chance that standard normal values span more than `width`: one is the largest, and not all of the others
    /// are within `width` of it.
    fn range_tail(self, width: f64) -> f64 {
        if width > WIDEST_RANGE {
            return 0.0;
        }
        let others = (self.means - 1) as f64;
        // The normal density's peak bounds the chance of a narrower range.
        if self.means as f64 * (width / TAU.sqrt()).powf(others) < NEGLIGIBLE {
            return 1.0;
        }
        let below = |z: f64| 0.5 * erfc(-z / SQRT_2);
        let density = |index: i32| {
            let largest = 0.5 * width + NORMAL_STEP * f64::from(index);
            let under = below(largest);
            let far = (below(largest - width) / under).min(1.0);
            (-0.5 * largest * largest).exp() * under.powf(others) * -(others * (-far).ln_1p()).exp_m1()
        };
        (-NORMAL_STEPS..=NORMAL_STEPS).map(density).sum::<f64>() * NORMAL_STEP * self.means as f64 / TAU.sqrt()
    }
}

/// Solves in logarithms, where a tail is nearly straight.
fn critical(alpha: f64, tail: impl Fn(f64) -> f64) -> f64 {
    let excess = |log_value: f64| (tail(log_value.exp()) / alpha).ln();
    let (mut low, mut high) = (CRITICAL_BOUNDS.0.ln(), CRITICAL_BOUNDS.1.ln());
    for _ in 0..HALVINGS {
        let middle = low.midpoint(high);
        if excess(middle) > 0.0 { low = middle } else { high = middle }
    }
    let (mut before, mut excess_before, mut now) = (low, excess(low), high);
    for _ in 0..MOST_SECANT_STEPS {
        let excess_now = excess(now);
        let step = excess_now * (before - now) / (excess_now - excess_before);
        if !step.is_finite() || step.abs() < SETTLED {
            break;
        }
        (before, excess_before, now) = (now, excess_now, now + step);
    }
    now.exp()
}
