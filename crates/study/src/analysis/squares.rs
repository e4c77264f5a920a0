//! Sums of squares, in double precision.

use nalgebra::{DMatrix, DVector};

/// A sum of squares below this is rounding error. Scores are shares, so their scale is 1.
const NO_VARIANCE: f64 = 1e-18;
/// So is an eigenvalue below this share of the greatest.
const NO_EIGENVALUE: f64 = 1e-11;

/// Zero for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// `squares`, or exactly zero if it is only rounding error.
pub fn without_rounding(squares: f64) -> f64 {
    if squares < NO_VARIANCE { 0.0 } else { squares }
}

/// The sum of squares about the mean.
pub fn sum_of_squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    without_rounding(values.iter().map(|value| (value - mean).powi(2)).sum())
}

/// The standard error of the mean, which takes two values.
pub fn standard_error(values: &[f64]) -> Option<f64> {
    let count = values.len();
    (count > 1).then(|| (sum_of_squares(values) / (count * (count - 1)) as f64).sqrt())
}

/// How many of a Gram matrix's `eigenvalues` are more than rounding error.
pub fn rank(eigenvalues: &DVector<f64>) -> usize {
    eigenvalues.iter().filter(|&&value| value > NO_EIGENVALUE * eigenvalues.max()).count()
}

/// What least squares on the columns of `design` leaves of `values`, and the rank of those columns.
pub fn residual(design: &DMatrix<f64>, values: &DVector<f64>) -> (DVector<f64>, usize) {
    let mut gram = design.tr_mul(design).symmetric_eigen();
    let (rank, least) = (rank(&gram.eigenvalues), NO_EIGENVALUE * gram.eigenvalues.max());
    gram.eigenvalues.apply(|value| *value = if *value > least { value.recip() } else { 0.0 });
    (values - design * (gram.recompose() * design.tr_mul(values)), rank)
}
