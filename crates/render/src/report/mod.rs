//! What repair did, for people and for programs.

mod charts;
mod html;
mod json;

use glam::Vec3;
pub use html::report_html;
pub use json::report_json;
use posewright_core::{Report, Verdict};

/// One joint of a report.
#[derive(Clone, Copy)]
struct Track<'a> {
    report: &'a Report,
    column: usize,
}

impl<'a> Track<'a> {
    fn all(report: &'a Report) -> impl Iterator<Item = Self> {
        (0..report.joints.len()).map(move |column| Self { report, column })
    }

    fn name(self) -> &'static str {
        self.report.joints[self.column].name()
    }

    fn verdict(self, frame: usize) -> Verdict {
        self.report.verdicts[frame * self.report.joints.len() + self.column]
    }

    fn verdicts(self) -> impl Iterator<Item = Verdict> {
        (0..self.report.frame_count()).map(move |frame| self.verdict(frame))
    }

    /// Its entry in the report's `before` or `after`; NaN if there is none.
    fn position(self, positions: &[Vec3], frame: usize) -> Vec3 {
        positions.get(frame * self.report.joints.len() + self.column).copied().unwrap_or(Vec3::NAN)
    }
}
