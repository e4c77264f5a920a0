//! Finds people by their heads, with BlazePose's detector.

use glam::{Vec2, Vec3A};

use super::circle::Circle;
use crate::models;
use crate::net::{Network, Subgraph, Workspace, logistic};
use crate::region::{Region, anchors};
use crate::{Frame, VisionError};

/// The cells along a side of each grid of anchors, and the anchors in a cell.
const GRIDS: [(usize, usize); 3] = [(28, 2), (14, 2), (7, 6)];
const ANCHORS: usize = 2254;
/// The centre and the size of the head's box, and four points.
const VALUES: usize = 12;
/// MediaPipe's least score, and the intersection over union above which two boxes are one head.
const LEAST_SCORE: f32 = 0.5;
const SAME_HEAD: f32 = 0.3;

pub(super) struct Detector(Network);

/// A person, in pixels.
pub(super) struct Detection {
    pub head: Vec2,
    pub head_size: f32,
    pub circle: Circle,
}

/// What one anchor says, in fractions of the region.
struct AnchorBox {
    score: f32,
    /// The corners of the head's box, the hips, and the top of the circle.
    points: [Vec2; 4],
}

impl AnchorBox {
    fn overlap(&self, other: &Self) -> f32 {
        let area = |low: Vec2, high: Vec2| (high - low).max(Vec2::ZERO).element_product();
        let ([low, high, ..], [other_low, other_high, ..]) = (self.points, other.points);
        let shared = area(low.max(other_low), high.min(other_high));
        shared / (area(low, high) + area(other_low, other_high) - shared)
    }
}

impl Detector {
    pub fn new() -> Result<Self, VisionError> {
        models::load(models::DETECTOR, Subgraph::Outputs(&[0, 1]), &[ANCHORS * VALUES, ANCHORS]).map(Self)
    }

    /// The people in an upright `region`, the surest first.
    pub fn detect(&self, frame: &Frame, region: Region, space: &mut Workspace) -> Vec<Detection> {
        let (side, sampler, extent) = (self.0.side(), frame.sampler(), frame.extent());
        let outputs = self.0.run(space, &mut |y, _, pixels| {
            let (start, step) = region.row(y, side);
            sampler.along((start, step), pixels.iter_mut().enumerate(), |(x, pixel), rgb| {
                let at = start + step * x as f32;
                let rgb = if at.min_element() > -0.5 && (extent - at).min_element() > 0.5 { rgb } else { Vec3A::ZERO };
                (2.0 * rgb - 1.0).write_to_slice(&mut pixel.0);
            });
        });
        let all = anchors(&GRIDS).zip(outputs[0].as_chunks::<VALUES>().0).zip(&outputs[1]);
        let candidates = all.filter(|(_, logit)| logistic(**logit) >= LEAST_SCORE).map(|((anchor, values), &logit)| {
            let [centre, size, hips, top] = [0, 2, 4, 6].map(|at| Vec2::from_slice(&values[at..]) / side as f32);
            let points = [centre - size / 2.0, centre + size / 2.0, hips, top].map(|point| anchor + point);
            AnchorBox { score: logistic(logit), points }
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| a.score.total_cmp(&b.score));

        // Weighted non-maximum suppression.
        let mut people = Vec::new();
        while let Some(best) = candidates.pop() {
            let mut same: Vec<_> = candidates.extract_if(.., |other| best.overlap(other) > SAME_HEAD).collect();
            same.push(best);
            let total: f32 = same.iter().map(|one| one.score).sum();
            let mean =
                |at: usize| region.place(same.iter().map(|one| one.points[at] * one.score).sum::<Vec2>() / total);
            let [low, high, hips, top] = [0, 1, 2, 3].map(mean);
            let circle = Circle { hips, top };
            people.push(Detection { head: low.midpoint(high), head_size: high.x - low.x, circle });
        }
        people
    }
}
