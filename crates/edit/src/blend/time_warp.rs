//! Dynamic time warping with a limit on the slope, open ends, and memory that grows with the clips' length alone.

use std::ops::Range;

use super::cloud::Clouds;
use super::curves;

/// Up to this many pairs of frames are all compared. Longer clips are first matched at half their rate.
const ALL_PAIRS: usize = 1 << 19;
/// A path is refined within this many frames to either side.
const BAND: f32 = 32.0;
/// On a scale from the distance along the path, 0, to that of unrelated frames, 1: the distance at which one more pair
/// of frames is worth matching. Any higher, and the ends of the path leave the step to take in more of the clips.
const WORTH_MATCHING: f32 = 0.2;
/// On that scale, the cost of one frame by which a clip gains on the other.
const SLOPE_COST: f32 = 0.05;
/// Distances under this, in metres, are rounding.
const TINY: f32 = 1e-3;

/// How clips are matched.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RegisterOptions {
    /// How many times faster or slower than the most typical clip another may run, from 1 to 8. The default is 3.
    pub slope_limit: usize,
    /// Matches the clips from end to end. By default, they are matched where they show the same part of the action.
    pub whole: bool,
}

impl Default for RegisterOptions {
    fn default() -> Self {
        Self { slope_limit: 3, whole: false }
    }
}

/// For a run of frames of one clip, the matching frames of another. They rise strictly.
#[derive(Debug, Clone)]
pub(super) struct WarpPath {
    pub first: usize,
    pub frames: Vec<f32>,
}

impl WarpPath {
    pub fn span(&self) -> Range<usize> {
        self.first..self.first + self.frames.len()
    }

    /// The match of any frame. Beyond the ends, both clips run at one speed.
    fn at(&self, frame: f64) -> f32 {
        let index = frame - self.first as f64;
        curves::at(&self.frames, index) + (index - index.clamp(0.0, (self.frames.len() - 1) as f64)) as f32
    }
}

/// The frames of `b` that match those of `a`. None if the options leave no path.
pub(super) fn time_warp(a: &Clouds, b: &Clouds, options: &RegisterOptions) -> Option<WarpPath> {
    let pairs = || a.some_frames(24).flat_map(|row| b.some_frames(23).map(move |column| (row, column)));
    let unrelated = pairs().map(|(row, column)| a.distance(row, b, column)).sum::<f32>() / pairs().count() as f32;
    let near = |centre: f32| {
        let clamp = |column: f32| (column.max(0.0) as usize).min(b.len());
        clamp(centre - BAND)..clamp(centre + BAND + 1.0)
    };
    let mut costs = if a.len() * b.len() <= ALL_PAIRS || a.len().min(b.len()) <= 2 * BAND as usize {
        CostMatrix::new(a, b, |_| 0..b.len())
    } else {
        let coarse = time_warp(&a.halved(), &b.halved(), options)?;
        CostMatrix::new(a, b, |row| near(2.0 * coarse.at((row as f64 - 0.5) / 2.0) + 0.5))
    };
    // A long path is found first, since the cheapest of all would be a short one where both clips stand still.
    let (long, along) = costs.best_path(options, unrelated + TINY, SLOPE_COST * unrelated)?;
    costs.narrow(|row| near(long.at(row as f64)));
    let gap = (unrelated - along).max(TINY);
    Some(costs.best_path(options, along + WORTH_MATCHING * gap, SLOPE_COST * gap)?.0)
}

/// Distances between the frames of one clip, the rows, and a run of frames of the other for each.
struct CostMatrix {
    rows: Vec<RowBand>,
    columns: usize,
    distances: Vec<f32>,
}

struct RowBand {
    columns: Range<usize>,
    /// Where its first column is stored.
    offset: usize,
}

impl CostMatrix {
    fn new(a: &Clouds, b: &Clouds, band: impl Fn(usize) -> Range<usize>) -> Self {
        let (mut rows, mut distances) = (Vec::with_capacity(a.len()), Vec::new());
        for row in 0..a.len() {
            rows.push(RowBand { columns: band(row), offset: distances.len() });
            distances.extend(band(row).map(|column| a.distance(row, b, column)));
        }
        Self { rows, columns: b.len(), distances }
    }

    fn narrow(&mut self, band: impl Fn(usize) -> Range<usize>) {
        for (index, row) in self.rows.iter_mut().enumerate() {
            let wanted = band(index);
            let [start, end] = [wanted.start, wanted.end].map(|at| at.clamp(row.columns.start, row.columns.end));
            *row = RowBand { columns: start..end, offset: row.offset + start - row.columns.start };
        }
    }

    #[inline]
    fn cell(&self, row: usize, column: usize) -> Option<usize> {
        let RowBand { columns, offset } = &self.rows[row];
        (columns.start <= column && column < columns.end).then(|| offset + column - columns.start)
    }

    /// The mean distance over a step of `down` rows and `along` columns that ends at a cell. One of the two is 1.
    #[inline]
    fn step_distance(&self, row: usize, column: usize, down: usize, along: usize) -> Option<f32> {
        let (length, mut sum) = (down.max(along), self.distances[self.cell(row, column)?]);
        for back in 1..length {
            let (near, far) = if down == 1 {
                (self.cell(row, column - back)?, self.cell(row - 1, column - back)?)
            } else {
                (self.cell(row - back, column)?, self.cell(row - back, column - 1)?)
            };
            sum += self.distances[near] + (self.distances[far] - self.distances[near]) * back as f32 / length as f32;
        }
        Some(sum / length as f32)
    }

    /// The path with the least sum of distances, less `reward` for each frame that it covers, and its mean distance.
    fn best_path(&self, options: &RegisterOptions, reward: f32, slope_cost: f32) -> Option<(WarpPath, f32)> {
        let (last_row, last_column) = (self.rows.len() - 1, self.columns - 1);
        let steps: Vec<(usize, usize)> =
            [(1, 1)].into_iter().chain((2..=options.slope_limit).flat_map(|more| [(1, more), (more, 1)])).collect();
        // An open path runs from the start of either clip to the end of either, over half of the shorter one.
        let least = last_row.min(last_column).div_ceil(2);
        let is_corner = |near: (usize, usize), far: (usize, usize)| match options.whole {
            true => near == (0, 0),
            false => (near.0 == 0 || near.1 == 0) && far.0 >= least && far.1 >= least,
        };
        let mut totals = vec![f64::INFINITY; self.distances.len()];
        let mut taken = vec![u8::MAX; self.distances.len()];
        let mut best = (f64::INFINITY, 0, 0);
        for (row, RowBand { columns, offset }) in self.rows.iter().enumerate() {
            for (column, cell) in columns.clone().zip(*offset..) {
                let (done, left) = ((row, column), (last_row - row, last_column - column));
                if is_corner(done, left) {
                    totals[cell] = 0.0;
                }
                for (index, &(down, along)) in steps.iter().enumerate() {
                    if down > row || along > column {
                        continue;
                    }
                    let Some(from) = self.cell(row - down, column - along) else { continue };
                    let Some(distance) = self.step_distance(row, column, down, along) else { continue };
                    let cost = (distance - reward) * (down + along) as f32 + slope_cost * (down + along - 2) as f32;
                    if totals[from] + f64::from(cost) < totals[cell] {
                        (totals[cell], taken[cell]) = (totals[from] + f64::from(cost), index as u8);
                    }
                }
                if is_corner(left, done) && taken[cell] != u8::MAX && totals[cell] < best.0 {
                    best = (totals[cell], row, column);
                }
            }
        }
        let (_, mut row, mut column) = Some(best).filter(|best| best.0.is_finite())?;
        let (mut frames, mut sum) = (vec![column as f32], 0.0);
        while let Some(&(down, along)) = steps.get(usize::from(taken[self.cell(row, column)?])) {
            sum += self.step_distance(row, column, down, along)? * down as f32;
            frames.extend((1..=down).map(|back| column as f32 - (along * back) as f32 / down as f32));
            (row, column) = (row - down, column - along);
        }
        frames.reverse();
        let mean = sum / (frames.len() - 1) as f32;
        Some((WarpPath { first: row, frames }, mean))
    }
}
