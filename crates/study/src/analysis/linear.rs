//! Sums of squares, in double precision.

/// A sum of squares below this is rounding error. Scores are shares, so their scale is 1.
const NO_VARIANCE: f64 = 1e-18;

pub fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// Zero for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// `squares`, or exactly zero if it is only rounding error.
pub fn settled(squares: f64) -> f64 {
    if squares < NO_VARIANCE { 0.0 } else { squares }
}

pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

/// The sum of squares about the mean.
pub fn spread(values: &[f64]) -> f64 {
    let deviations = centred(values);
    settled(dot(&deviations, &deviations))
}

/// The standard error of the mean, which takes two values.
pub fn standard_error(values: &[f64]) -> Option<f64> {
    let count = values.len();
    (count > 1).then(|| (spread(values) / (count * (count - 1)) as f64).sqrt())
}

/// An orthonormal basis, grown by modified Gram–Schmidt.
#[derive(Default)]
pub struct Basis(Vec<Vec<f64>>);

impl Basis {
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// The part of `vector` that the basis does not span.
    pub fn residual(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for axis in &self.0 {
            let along = dot(axis, &vector);
            vector.iter_mut().zip(axis).for_each(|(value, axis)| *value -= along * axis);
        }
        vector
    }

    /// Gives the squared length of what is new in `vector`: zero if it is spanned already.
    pub fn add(&mut self, vector: Vec<f64>) -> f64 {
        let new = self.residual(vector);
        let squares = settled(dot(&new, &new));
        if squares > 0.0 {
            self.0.push(new.iter().map(|value| value / squares.sqrt()).collect());
        }
        squares
    }
}
