//! Hands with no body in the picture, found by their palms.

use glam::Vec2;

use super::{Hand, HandSpaces, Hands};
use crate::net::{Network, Subgraph, Workspace};
use crate::region::{Region, anchors};
use crate::{Frame, VisionError, models};

/// The detector's two grids: cells along a side, and anchors in a cell.
const GRIDS: [(usize, usize); 2] = [(24, 2), (12, 6)];
const ANCHORS: usize = 2016;
/// For each anchor: a box's middle and size, and seven points, of which the first is the wrist and the third a knuckle.
const VALUES: usize = 18;
/// While one hand is followed, a second is looked for this often, in seconds.
const SEARCH_EVERY: f64 = 0.5;

/// Follows one or two hands through a video.
pub struct BareHandTracker {
    detector: Network,
    space: Workspace,
    hands: Hands,
    spaces: HandSpaces,
    regions: Vec<Region>,
    searched_at: f64,
}

fn is_apart(a: Region, b: Region) -> bool {
    a.centre.distance(b.centre) > 0.25 * a.across.length().max(b.across.length())
}

impl BareHandTracker {
    /// Fails in a build that has no models.
    pub fn new() -> Result<Self, VisionError> {
        let detector = models::load(models::PALM, Subgraph::Outputs(&[0, 1]), &[ANCHORS * VALUES, ANCHORS])?;
        let (space, spaces, regions) = Default::default();
        Ok(Self { detector, space, hands: Hands::new()?, spaces, regions, searched_at: f64::NEG_INFINITY })
    }

    /// The hands in this frame. Frames come in the order of their times.
    pub fn track(&mut self, frame: &Frame) -> Vec<Hand> {
        if self.regions.is_empty() || (self.regions.len() == 1 && frame.time - self.searched_at >= SEARCH_EVERY) {
            self.search(frame);
        }
        let mut found = Vec::new();
        for region in std::mem::take(&mut self.regions) {
            let Some(hand) = self.hands.locate(frame, region, &mut self.spaces) else { continue };
            let own = hand.region(frame.extent()).filter(|&own| self.regions.iter().all(|&other| is_apart(own, other)));
            found.extend(own.map(|_| hand));
            self.regions.extend(own);
        }
        found
    }

    fn search(&mut self, frame: &Frame) {
        let whole = Region { centre: frame.extent() / 2.0, across: Vec2::X * frame.extent().max_element() };
        let (side, outputs) = (self.detector.side() as f32, whole.infer(&self.detector, frame, &mut self.space));
        let all = anchors(&GRIDS).zip(outputs[0].as_chunks::<VALUES>().0).zip(&outputs[1]);
        let mut palms = Vec::new();
        for ((anchor, values), &logit) in all.filter(|(_, logit)| **logit > 0.0) {
            let [centre, size, wrist, knuckle] = [0, 2, 4, 8].map(|at| Vec2::from_slice(&values[at..]) / side);
            let across = (knuckle - wrist).normalize_or_zero().perp() * size.max_element() * whole.across.x;
            palms.push((logit, Region { centre: whole.place(anchor + centre), across }.adjusted(0.5, 2.6)));
        }
        while self.regions.len() < 2 {
            let free = palms.iter().filter(|&&(_, region)| self.regions.iter().all(|&other| is_apart(region, other)));
            let Some(&(_, surest)) = free.min_by(|a, b| b.0.total_cmp(&a.0)) else { break };
            self.regions.push(surest);
        }
        self.searched_at = frame.time;
    }
}
