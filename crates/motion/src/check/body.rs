//! Faults of one pose: limbs out of range, and limbs inside the body.

use posewright_core::{FaultKind, Limb, Points};

use super::Inspection;
use crate::collision::Trunk;
use crate::limb::Chain;

/// A limb that must turn this far to be in range, in radians, or move this far to be outside, in metres, shows it.
const TURN: f32 = 0.2;
const DEPTH: f32 = 0.025;

impl Inspection<'_> {
    pub(super) fn find_impossible_limbs(&mut self, size: f32) {
        let trunks: Vec<Trunk> = self.points.iter().map(Trunk::of).collect();
        for limb in Limb::ALL {
            let middle = limb.joints()[1];
            let excess = |(at, trunk): (&Points, &Trunk)| {
                let chain = Chain::trusted(limb, at);
                chain.map_or((0.0, 0.0), |chain| (chain.excess(trunk) / TURN, chain.depth(trunk) / (DEPTH * size)))
            };
            let (turns, depths): (Vec<f32>, Vec<f32>) = self.points.iter().zip(&trunks).map(excess).unzip();
            let past = |worst: f32| format!("is {:.0} degrees past what a gymnast can do", (worst * TURN).to_degrees());
            self.add_all(FaultKind::Range, middle, &turns, past);
            let inside = |worst: f32| format!("is {:.0} cm or more inside the body", 100.0 * worst * DEPTH * size);
            self.add_all(FaultKind::Through, middle, &depths, inside);
        }
    }
}
