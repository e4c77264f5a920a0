//! The solve of a symmetric, positive definite system whose rows each start near the diagonal.
//!
//! The time is linear in the rows. It is in doubles, as a stiffness grows with the fourth power of the frame rate.

use std::ops::{AddAssign, Mul, SubAssign};

use glam::DVec3;

/// A pivot is at least this share of its diagonal. Less than that is rounding.
const LEAST_PIVOT: f64 = 1e-14;

/// A number, or three that belong to three separate systems of one shape.
pub trait Lanes: Copy + Default + AddAssign + SubAssign + Mul<Output = Self> + Mul<f64, Output = Self> {
    /// One over the greater of this and `least`.
    fn recip_from(self, least: Self) -> Self;
}

impl Lanes for f64 {
    #[inline]
    fn recip_from(self, least: Self) -> Self {
        self.max(least).recip()
    }
}

impl Lanes for DVec3 {
    #[inline]
    fn recip_from(self, least: Self) -> Self {
        self.max(least).recip()
    }
}

/// The lower half of such a matrix, in skyline storage.
#[derive(Debug, Clone)]
pub struct Banded<T> {
    /// Where each row starts in `values`, and where the last ends. A row ends at the diagonal.
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Lanes> Banded<T> {
    /// A zero matrix in which each row may hold values from the given column to the diagonal.
    pub fn new(firsts: impl IntoIterator<Item = usize>) -> Self {
        let (mut starts, mut end) = (vec![0], 0);
        starts.extend(firsts.into_iter().enumerate().map(|(row, first)| {
            end += row + 1 - first.min(row);
            end
        }));
        Self { values: vec![T::default(); end], starts }
    }

    /// The matrix with these `rows`, each ending at the diagonal. What would lie before the first column is left out.
    #[inline]
    pub fn from_rows<const WIDTH: usize>(rows: impl ExactSizeIterator<Item = [T; WIDTH]>) -> Self {
        let (mut starts, mut values) = (Vec::with_capacity(rows.len() + 1), Vec::with_capacity(rows.len() * WIDTH));
        starts.push(0);
        for (row, line) in rows.enumerate() {
            if row < WIDTH {
                values.extend_from_slice(&line[WIDTH - 1 - row..]);
            } else {
                values.extend(line);
            }
            starts.push(values.len());
        }
        Self { starts, values }
    }

    /// Adds to one value on or under the diagonal, which must be one that its row may hold.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: T) {
        self.values[self.starts[row + 1] - 1 - (row - column)] += value;
    }

    /// Adds `weight` times the outer product of a sparse vector with itself.
    #[inline]
    pub fn add_square(&mut self, weight: T, terms: &[(usize, f64)]) {
        for &(row, a) in terms {
            for &(column, b) in terms.iter().filter(|term| term.0 <= row) {
                self.add(row, column, weight * (a * b));
            }
        }
    }

    /// The value on the diagonal.
    #[inline]
    pub fn diagonal(&self, row: usize) -> T {
        self.values[self.starts[row + 1] - 1]
    }

    /// Replaces `right` by the solution, by LDLᵀ. A row of zeros leaves it not finite.
    pub fn solve(self, right: &mut [T]) {
        let Self { starts, mut values } = self;
        let first_of = |row: usize| row + 1 - (starts[row + 1] - starts[row]);
        // A finished row holds its factors, and the reciprocal of its pivot.
        for row in 0..starts.len() - 1 {
            let (above, line) = values[..starts[row + 1]].split_at_mut(starts[row]);
            let Some((diagonal, line)) = line.split_last_mut() else { continue };
            let first = row - line.len();
            let (mut pivot, mut value) = (*diagonal, right[row]);
            let others = starts[first..=row].windows(2).map(|ends| &above[ends[0]..ends[1]]);
            for (at, other) in others.enumerate().skip(1) {
                let (known, unknown) = line.split_at_mut(at);
                known.iter().rev().zip(other.iter().rev().skip(1)).for_each(|(&a, &b)| unknown[0] -= a * b);
            }
            for ((entry, end), &solved) in line.iter_mut().zip(&starts[first + 1..]).zip(&right[first..]) {
                let factor = *entry * above[end - 1];
                pivot -= factor * *entry;
                value -= factor * solved;
                *entry = factor;
            }
            (*diagonal, right[row]) = (pivot.recip_from(*diagonal * LEAST_PIVOT), value);
        }
        for (value, end) in right.iter_mut().zip(&starts[1..]) {
            *value = *value * values[end - 1];
        }
        for row in (0..starts.len() - 1).rev() {
            let solved = right[row];
            let factors = &values[starts[row]..];
            right[first_of(row)..row].iter_mut().zip(factors).for_each(|(value, &factor)| *value -= factor * solved);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_uneven_reach_are_solved() {
        let (firsts, truth) = ([0, 0, 2, 0, 3, 1], [1.0, -2.0, 0.5, 3.0, -1.0, 2.0]);
        let (mut matrix, mut right) = (Banded::<f64>::new(firsts), [0.0; 6]);
        for (row, first) in firsts.into_iter().enumerate() {
            let terms: Vec<(usize, f64)> = [(first, 0.7), (row, 1.3)][usize::from(first == row)..].to_vec();
            let sum: f64 = terms.iter().map(|&(at, factor)| factor * truth[at]).sum();
            matrix.add_square(2.0, &terms);
            terms.iter().for_each(|&(at, factor)| right[at] += 2.0 * factor * sum);
        }
        matrix.solve(&mut right);
        assert!(right.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-10), "{right:?}");
    }
}
