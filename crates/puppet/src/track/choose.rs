//! Which three blobs, of all in the picture, are on one hand.

use glam::Vec2;

use super::blobs::{Blob, MOST_BLOBS};

/// The tips of one hand are within this many marker radii of each other.
const WIDEST_HAND: f32 = 40.0;
/// The largest of one hand's markers has at most this many times the smallest one's area.
const SIZE_RATIO: f32 = 8.0;
/// A marker is no longer than this many times its width, and covers this share of its ellipse.
const MOST_STRETCH: f32 = 4.0;
const LEAST_FILL: f32 = 0.6;
/// A marker is first found only with this radius or more, in pixels. Video codecs leave smaller specks of colour.
const LEAST_RADIUS: f32 = 3.0;

/// The largest blob at a picked pixel.
pub(super) fn picked(blobs: &[Blob], pick: Vec2) -> Option<Blob> {
    let near = blobs.iter().filter(|blob| pick.distance(blob.centre) < blob.radius() * (1.0 + blob.stretch));
    near.max_by(|a, b| a.area.total_cmp(&b.area)).copied()
}

/// How unlike a piece of tape a blob is, from 0. `None` if it cannot be one.
pub(super) fn shape_cost(blob: &Blob) -> Option<f32> {
    let shapely = blob.stretch < MOST_STRETCH && blob.fill > LEAST_FILL && blob.radius() >= LEAST_RADIUS;
    // Of two alike, the larger is less likely to be a speck.
    let speck = 3.0 / blob.radius();
    shapely
        .then(|| 0.5 * blob.stretch.ln() + 2.0 * (1.0 - blob.fill) - blob.score.min(1.0).ln() + 3.0 * blob.halo + speck)
}

/// The distance between the farthest two, in pixels.
pub(super) fn span(blobs: [&Blob; 3]) -> f32 {
    (0..3).map(|i| blobs[i].centre.distance(blobs[(i + 1) % 3].centre)).fold(0.0, f32::max)
}

/// How unlike one hand's markers three blobs are, from 0. `None` if they cannot be.
fn hand_cost(blobs: [&Blob; 3]) -> Option<f32> {
    let pairs = [0, 1, 2].map(|i| (blobs[i], blobs[(i + 1) % 3]));
    let apart = pairs.iter().all(|(a, b)| a.centre.distance(b.centre) > a.radius().min(b.radius()));
    let ratio = pairs.iter().map(|(a, b)| (a.area / b.area).max(b.area / a.area)).fold(1.0, f32::max);
    let width = span(blobs) / (WIDEST_HAND * blobs.iter().map(|blob| blob.radius()).sum::<f32>() / 3.0);
    (apart && width < 1.0 && ratio < SIZE_RATIO).then(|| ratio.ln() + 4.0 * width)
}

/// The three with the least sum of `hand_cost` and `cost`, which may rule a marker's blob out, and that total.
pub(super) fn best_three(
    blobs: &[Vec<Blob>; 3],
    cost: impl Fn(usize, &Blob) -> Option<f32>,
) -> Option<([Blob; 3], f32)> {
    let costs = [0, 1, 2].map(|marker| {
        std::array::from_fn::<_, MOST_BLOBS, _>(|i| blobs[marker].get(i).and_then(|blob| cost(marker, blob)))
    });
    let candidates =
        |marker: usize| blobs[marker].iter().zip(costs[marker]).filter_map(|(blob, cost)| Some((blob, cost?)));
    let mut best: Option<([Blob; 3], f32)> = None;
    for (thumb, a) in candidates(0) {
        for (index, b) in candidates(1) {
            for (middle, c) in candidates(2) {
                let total = hand_cost([thumb, index, middle]).map(|hand_cost| hand_cost + a + b + c);
                if let Some(total) = total.filter(|&total| best.is_none_or(|(_, least)| total < least)) {
                    best = Some(([*thumb, *index, *middle], total));
                }
            }
        }
    }
    best
}
