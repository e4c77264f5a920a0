//! What solving and repair give.

use glam::Vec3;
use posewright_core::{Clip, Contacts, Cue, Points, Report, Spans, Take, Transform};
use posewright_motion::contact::FootContacts;

use crate::world::Placement;

/// A solved or repaired clip, and what was done to make it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Repaired {
    /// The result, with its contacts and its invented stretches. A repaired clip keeps its curves and its character.
    pub clip: Clip,
    /// What became of each joint in each frame.
    pub report: Report,
    /// After live repair of points: the joints as a consumer saw them, while bone lengths were still settling.
    /// `clip` holds the same rotations on the settled skeleton.
    pub streamed: Option<Take>,
    /// For each frame, the way from the take's numbers to the result's space. Empty for a clip.
    pub(crate) placements: Vec<Placement>,
}

impl Repaired {
    /// `clip` is given its `contacts`, and the stretches that `report` calls invented.
    pub(crate) fn new(clip: Clip, contacts: &[FootContacts], report: Report, placements: Vec<Placement>) -> Self {
        let invented = |(column, &landmark)| {
            let verdicts = report.verdicts.iter().skip(column).step_by(report.joints.len());
            // A joint that only had the other side's name was captured.
            let flags = verdicts.map(|verdict| !verdict.is_trusted() && verdict.cue != Some(Cue::Swapped));
            Some((clip.skeleton().humanoid().get(landmark)?, Spans::from_flags(flags)))
        };
        let invented: Vec<(usize, Spans)> = report.joints.iter().enumerate().filter_map(invented).collect();
        let clip = clip.with_invented(invented).with_contacts(Some(Contacts::from_weights(contacts)));
        Self { clip, report, streamed: None, placements }
    }

    /// Where `point`, in the result's space in the result's `frame`, lies in the numbers of the take that was given.
    /// A frame past the end counts as the last. A repaired clip is in its own space already.
    pub fn to_sensor(&self, frame: usize, point: Vec3) -> Vec3 {
        self.placements.get(frame).or(self.placements.last()).map_or(point, |placement| placement.to_sensor(point))
    }

    /// As [`Self::to_sensor`], for a whole body. Unlike it, this gives the points of a hand that was tracked in an image
    /// their depths from the wrist again.
    pub fn points_to_sensor(&self, frame: usize, points: &Points) -> Points {
        let placement = self.placements.get(frame).or(self.placements.last());
        placement.map_or(*points, |placement| placement.points_to_sensor(points))
    }
}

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
