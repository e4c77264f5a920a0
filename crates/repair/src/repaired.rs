//! What solving and repair give.

use glam::Vec3;
use posewright_core::{Clip, Contacts, Cue, Findings, Measure, Report, Spans, Take, Transform, Viewpoint, rotation};
use posewright_motion::check::check;
use posewright_motion::contact::FootContacts;

use crate::world::Placement;

/// MediaPipe's depths in a picture are about this many times too large.
const PICTURE_DEPTH: f32 = 2.0;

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
    /// For each frame of a result that was lifted from a picture, where it was seen from. Empty for any other.
    pub viewpoints: Vec<Viewpoint>,
    /// For each frame, the way from a sensor's numbers to the result's space. Empty for a clip and for a picture.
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

        Self { clip, report, streamed: None, viewpoints: Vec::new(), placements }
    }

    /// What is still wrong with the clip. The first call looks, which takes as long as solving, and fills in the report.
    pub fn findings(&self) -> &Findings {
        self.report.findings.get_or_init(|| check(&self.clip))
    }

    /// The report, with its [findings](Self::findings).
    pub fn checked_report(&self) -> &Report {
        self.findings();
        &self.report
    }

    /// Where `point`, in the result's space in the result's `frame`, lies in the numbers of the take that was given, which
    /// are in `measure`. A frame past the end counts as the last. A repaired clip is in its own space already.
    pub(crate) fn to_measure(&self, frame: usize, point: Vec3, measure: Measure) -> Vec3 {
        let Some(view) = self.viewpoints.get(frame).or(self.viewpoints.last()) else {
            return self.to_sensor(frame, point);
        };
        let pictured = view.project(point);
        let (place, depth) = (pictured.truncate() * view.extent, pictured.z - view.hips.z);
        match measure {
            Measure::Image => place.extend(PICTURE_DEPTH * depth / view.hips.z / view.span.x.abs()),
            Measure::Tracked => place.extend(depth),
            Measure::Flat | Measure::Pixels => place.extend(0.0),
            // MediaPipe's world landmarks lie about the hips, in the axes of a camera that looks at them.
            _ => {
                let about = view.camera.inverse().apply(point) - view.hips;
                rotation::between(view.hips, Vec3::Z) * about * Vec3::ONE.with_x(view.span.x.signum())
            }
        }
    }

    /// Where `point`, in the result's space in the result's `frame`, lies in the numbers of a depth sensor's take. A frame
    /// past the end counts as the last. A result that was lifted from a picture has [`Self::viewpoints`] instead.
    pub fn to_sensor(&self, frame: usize, point: Vec3) -> Vec3 {
        self.placements.get(frame).or(self.placements.last()).map_or(point, |placement| placement.to_sensor(point))
    }
}

/// A scale along each axis, and a rigid transform.
type PlacementParts = (Vec3, Transform);

#[doc(hidden)]
impl Repaired {
    /// What its public fields leave out.
    pub fn placement_parts(&self) -> Vec<PlacementParts> {
        self.placements.iter().map(|placement| (placement.scale, placement.transform)).collect()
    }

    /// The result that these were taken from, but for its viewpoints. They are not checked.
    pub fn from_parts(clip: Clip, report: Report, streamed: Option<Take>, placements: &[PlacementParts]) -> Self {
        let placements = placements.iter().map(|&(scale, transform)| Placement { scale, transform }).collect();
        Self { clip, report, streamed, viewpoints: Vec::new(), placements }
    }
}
