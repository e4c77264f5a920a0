//! A symmetric, positive definite matrix whose rows each start near the diagonal, and its Cholesky solve.

#[derive(Clone)]
pub(super) struct Skyline {
    /// The first column that each row stores.
    firsts: Vec<usize>,
    /// Where each row starts in `values`, and where the last ends.
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl Skyline {
    /// A zero matrix in which each row may hold values from the given column to the diagonal.
    pub fn new(firsts: Vec<usize>) -> Self {
        let mut starts = vec![0];
        for (row, first) in firsts.iter().enumerate() {
            starts.push(starts[row] + row + 1 - first);
        }
        Self { values: vec![0.0; starts[firsts.len()]], firsts, starts }
    }

    /// Adds `weight` times the outer product of a sparse vector with itself.
    pub fn add_square(&mut self, weight: f64, terms: &[(usize, f64)]) {
        for &(row, a) in terms {
            for &(column, b) in terms.iter().filter(|term| term.0 <= row) {
                self.add(row, column, weight * a * b);
            }
        }
    }

    /// Adds to one value on or under the diagonal.
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.values[self.starts[row] + column - self.firsts[row]] += value;
    }

    pub fn diagonal(&self, row: usize) -> f64 {
        self.values[self.starts[row + 1] - 1]
    }

    /// Replaces `right` by the solution. Gives false if the matrix is not positive definite.
    pub fn solve(mut self, right: &mut [f64]) -> bool {
        for (row, &first) in self.firsts.iter().enumerate() {
            let (above, line) = self.values[..self.starts[row + 1]].split_at_mut(self.starts[row]);
            for column in first..row {
                let other = &above[self.starts[column]..self.starts[column + 1]];
                let shared = column - first.max(self.firsts[column]);
                let (at, end) = (column - first, other.len() - 1);
                // A finished row holds the reciprocal of its diagonal.
                line[at] = (line[at] - dot(&line[at - shared..at], &other[end - shared..end])) * other[end];
            }
            let (before, pivot) = line.split_at_mut(row - first);
            let square = pivot[0] - dot(before, before);
            if !(square > 0.0 && square.is_finite()) {
                return false;
            }
            pivot[0] = square.sqrt().recip();
            right[row] = (right[row] - dot(before, &right[first..row])) * pivot[0];
        }
        for (row, &first) in self.firsts.iter().enumerate().rev() {
            right[row] *= self.diagonal(row);
            let solved = right[row];
            let line = &self.values[self.starts[row]..];
            right[first..row].iter_mut().zip(line).for_each(|(right, value)| *right -= value * solved);
        }
        right.iter().all(|value| value.is_finite())
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
