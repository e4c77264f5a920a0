//! A result taken apart, so that a front end can send it to another process and have it back exactly.

use glam::Vec3;
use posewright_core::{Clip, Report, Take, Transform};

use super::Placement;
use crate::Repaired;

/// A scale along each axis, a rigid transform, and whether the sensor's numbers are an image's.
type PlacementParts = (Vec3, Transform, bool);

#[doc(hidden)]
impl Repaired {
    /// What its public fields leave out.
    pub fn placement_parts(&self) -> Vec<PlacementParts> {
        self.placements.iter().map(|placement| (placement.scale, placement.transform, placement.is_image)).collect()
    }

    /// The result that these were taken from. They are not checked.
    pub fn from_parts(clip: Clip, report: Report, streamed: Option<Take>, placements: &[PlacementParts]) -> Self {
        let placement = |&(scale, transform, is_image): &PlacementParts| Placement { scale, transform, is_image };
        Self { clip, report, streamed, placements: placements.iter().map(placement).collect() }
    }
}
