//! What a stream gives for each frame.

use posewright_core::{Landmark, Points, Transform, Verdict, Viewpoint};
use posewright_motion::contact::FootContacts;

use crate::table::ByLandmark;

/// One repaired frame of a stream.
#[derive(Debug, Clone)]
pub struct LivePose {
    pub(super) local: Vec<Transform>,
    pub(super) points: Points,
    pub(super) seen: Points,
    pub(super) verdicts: ByLandmark<Verdict>,
    pub(super) contacts: FootContacts,
    pub(super) has_body: bool,
    pub(super) viewpoint: Option<Viewpoint>,
}

impl LivePose {
    pub(super) fn new(local: Vec<Transform>) -> Self {
        let verdicts = ByLandmark::all(Verdict::UNDETECTED);
        Self {
            local,
            points: Points::MISSING,
            seen: Points::MISSING,
            verdicts,
            contacts: [[0.0; 2]; 2],
            has_body: false,
            viewpoint: None,
        }
    }

    /// One transform for each joint of the skeleton, local to its parent.
    pub fn local(&self) -> &[Transform] {
        &self.local
    }

    /// Where the body's joints are.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// Where the sensor had them, in the same space.
    pub fn seen(&self) -> &Points {
        &self.seen
    }

    /// Where a pose that was lifted from a picture was last seen from.
    pub fn viewpoint(&self) -> Option<Viewpoint> {
        self.viewpoint
    }

    /// What became of a joint.
    pub fn verdict(&self, joint: Landmark) -> Verdict {
        self.verdicts[joint]
    }

    /// False until the stream has shown a body; the pose is then a T-pose.
    pub fn has_body(&self) -> bool {
        self.has_body
    }
}
