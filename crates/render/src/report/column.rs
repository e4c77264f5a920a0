//! A report, joint by joint.

use glam::Vec3;
use posewright_core::{Report, Verdict};

/// One joint of a report.
#[derive(Clone, Copy)]
pub struct JointColumn<'a> {
    pub report: &'a Report,
    pub index: usize,
}

impl<'a> JointColumn<'a> {
    pub fn all(report: &'a Report) -> impl Iterator<Item = Self> {
        (0..report.joints.len()).map(move |index| Self { report, index })
    }

    pub fn name(self) -> &'static str {
        self.report.joints[self.index].name()
    }

    pub fn verdict(self, frame: usize) -> Verdict {
        self.report.verdicts[frame * self.report.joints.len() + self.index]
    }

    pub fn verdicts(self) -> impl Iterator<Item = Verdict> {
        (0..self.report.frame_count()).map(move |frame| self.verdict(frame))
    }

    /// Its entry in the report's `before` or `after`; NaN if there is none.
    pub fn position(self, positions: &[Vec3], frame: usize) -> Vec3 {
        positions.get(frame * self.report.joints.len() + self.index).copied().unwrap_or(Vec3::NAN)
    }
}
