//! Finding patches of one colour: on a coarse grid first, and then pixel by pixel.

use glam::{Vec2, Vec3};

use super::colour::{ChromaKey, tint};
use super::picture::{Picture, PixelRect};

/// The most cells in a grid. 720p is searched at every fourth pixel.
const MOST_CELLS: usize = 60_000;
/// The most blobs of one colour, and the most peaks that are tried for them. The strongest come first.
pub(super) const MOST_BLOBS: usize = 24;
const MOST_PEAKS: usize = 400;
/// A blob reaches out to this share of its peak's score, which parts it from weaker colour around it. A peak
/// above the marker's own score is noise, and counts as that.
const EDGE: f32 = 0.6;
/// A pixel's weight rises from nothing to all between these shares of the blob's mean score.
const RAMP: (f32, f32) = (0.45, 0.85);
/// Smaller patches are noise, in square pixels.
const LEAST_AREA: f32 = 12.0;
/// No marker is wider than this share of the picture's longer side.
const WIDEST: f32 = 0.35;
/// A blob is measured at about this many pixels across, at most.
const FINE_CELLS: usize = 64;
/// Marks a cell of the blob that is growing, and one of an earlier blob.
const OWN: f32 = -1.0;
const TAKEN: f32 = -2.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Blob {
    pub centre: Vec2,
    /// Square pixels.
    pub area: f32,
    /// The mean score.
    pub score: f32,
    pub tint: Vec2,
    /// The long axis over the short one.
    pub stretch: f32,
    /// The share that it covers of the ellipse with its moments: 1 for a disc, and little for a scribble.
    pub fill: f32,
    /// The mean score around it beyond skin's, as a share of its own: high for a speck in a field of its colour.
    pub halo: f32,
}

impl Blob {
    pub fn radius(&self) -> f32 {
        (self.area / std::f32::consts::PI).sqrt()
    }
}

/// The memory that a search needs.
#[derive(Debug)]
pub(super) struct BlobFinder {
    scores: Vec<f32>,
    peaks: Vec<u32>,
    members: Vec<u32>,
}

impl BlobFinder {
    pub fn new() -> Self {
        let indices = || Vec::with_capacity(MOST_CELLS);
        Self { scores: Vec::with_capacity(MOST_CELLS), peaks: indices(), members: indices() }
    }

    /// Replaces `blobs` with those that peak at `least` or more, looking at every `step`th pixel or fewer.
    pub fn find(
        &mut self,
        picture: &Picture,
        window: PixelRect,
        mut step: usize,
        key: &ChromaKey,
        least: f32,
        blobs: &mut Vec<Blob>,
    ) {
        blobs.clear();
        while window.cells(step).0 * window.cells(step).1 > MOST_CELLS {
            step += 1;
        }
        let columns = window.cells(step).0;
        self.scores.clear();
        for y in (window.top..window.bottom).step_by(step) {
            self.scores.extend(picture.row(window, y, step).map(|rgb| key.score(rgb)));
        }
        let scores = &self.scores;
        let is_peak = |cell: usize| neighbours(cell, columns, scores.len()).all(|next| scores[next] <= scores[cell]);
        self.peaks.clear();
        self.peaks
            .extend((0..scores.len()).filter(|&cell| scores[cell] >= least && is_peak(cell)).map(|cell| cell as u32));
        self.peaks.sort_unstable_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]).then(a.cmp(&b)));

        let (width, height) = picture.size();
        let place = |cell: u32| {
            let (column, row) = (cell as usize % columns, cell as usize / columns);
            Vec2::new((window.left + column * step) as f32, (window.top + row * step) as f32)
        };
        let mut tried = 0;
        for peak in 0..self.peaks.len() {
            let peak = self.peaks[peak];
            if self.scores[peak as usize] < least {
                continue;
            }
            if let Some(score) = self.grow(peak, columns) {
                let corners = self.members.iter().map(|&cell| place(cell));
                let (low, high) = corners.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
                if (high - low).max_element() <= WIDEST * width.max(height) as f32 {
                    let margin = step as f32 + 2.0;
                    blobs.extend(measure(picture, picture.between(low - margin, high + margin), key, score));
                }
            }
            tried += 1;
            if blobs.len() == MOST_BLOBS || tried == MOST_PEAKS {
                break;
            }
        }
    }

    /// Gathers a peak's cells into `members`, and gives their mean score. `None` if they are only the rim of a
    /// stronger blob.
    fn grow(&mut self, peak: u32, columns: usize) -> Option<f32> {
        let mut sum = std::mem::replace(&mut self.scores[peak as usize], OWN);
        let (edge, mut rim, mut done) = (EDGE * sum.min(1.0), false, 0);
        self.members.clear();
        self.members.push(peak);
        while let Some(&cell) = self.members.get(done) {
            for next in neighbours(cell as usize, columns, self.scores.len()) {
                rim |= self.scores[next] == TAKEN;
                if self.scores[next] >= edge {
                    sum += std::mem::replace(&mut self.scores[next], OWN);
                    self.members.push(next as u32);
                }
            }
            done += 1;
        }
        self.members.iter().for_each(|&cell| self.scores[cell as usize] = TAKEN);
        (!rim).then(|| sum / self.members.len() as f32)
    }
}

fn neighbours(cell: usize, columns: usize, cells: usize) -> impl Iterator<Item = usize> {
    let column = cell % columns;
    let left = if column > 0 { cell - 1 } else { cells };
    let right = if column + 1 < columns { cell + 1 } else { cells };
    [left, right, cell.wrapping_sub(columns), cell + columns].into_iter().filter(move |&next| next < cells)
}

/// The moments of a window's pixels. Those on the edge count in part, which places the centre within a pixel.
fn measure(picture: &Picture, window: PixelRect, key: &ChromaKey, score: f32) -> Option<Blob> {
    let (width, height) = window.cells(1);
    let step = 1 + width.min(height) / FINE_CELLS;
    let (low, gain) = (RAMP.0 * score, 1.0 / ((RAMP.1 - RAMP.0) * score));
    let (mut total, mut first, mut second) = (0.0, Vec2::ZERO, Vec3::ZERO);
    let (mut core, mut core_colour) = (0.0, Vec3::ZERO);
    let (mut around, mut around_score) = (0.0_f32, 0.0);
    for y in (window.top..window.bottom).step_by(step) {
        for (column, rgb) in picture.row(window, y, step).enumerate() {
            let own = key.score(rgb);
            let weight = ((own - low) * gain).min(1.0);
            if weight > 0.0 {
                let at = Vec2::new((column * step) as f32, (y - window.top) as f32);
                total += weight;
                first += weight * at;
                second += weight * Vec3::new(at.x * at.x, at.y * at.y, at.x * at.y);
                if weight == 1.0 {
                    (core, core_colour) = (core + 1.0, core_colour + rgb);
                }
            } else {
                (around, around_score) = (around + 1.0, around_score + own);
            }
        }
    }
    let area = total * (step * step) as f32;
    if area < LEAST_AREA || core == 0.0 {
        return None;
    }
    let mean = first / total;
    let spread = second / total - Vec3::new(mean.x * mean.x, mean.y * mean.y, mean.x * mean.y);
    let (middle, gap) = (spread.x.midpoint(spread.y), (0.5 * (spread.x - spread.y)).hypot(spread.z));
    let [long, short] = [middle + gap, middle - gap].map(|variance| 2.0 * variance.max(0.1).sqrt());
    Some(Blob {
        centre: mean + Vec2::new(window.left as f32, window.top as f32),
        area,
        score,
        tint: tint(core_colour / core),
        stretch: long / short,
        halo: (around_score / around.max(1.0) - key.skin()).max(0.0) / score,
        fill: (area / (std::f32::consts::PI * long * short)).min(1.0),
    })
}
