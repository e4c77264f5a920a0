//! The mannequin, previews and reports, through the crate's interface.

mod mannequin;
mod preview;
mod report;

use posewright_core::{Clip, Cue, Landmark, Report, Vec3, Verdict};

/// A report in which the left hand is replaced in frames 10 to 19, and the right foot unseen in frames 15 to 24.
fn faulty_report(clip: &Clip) -> Report {
    let mut report = Report::new(Landmark::BODY.to_vec(), clip.frame_time());
    for (frame, points) in clip.points().enumerate() {
        for &joint in Landmark::BODY {
            let (verdict, before) = match (joint, frame) {
                (Landmark::LeftHand, 10..20) => (Verdict::replaced(0.25, Cue::Collision), points[joint] + Vec3::X),
                (Landmark::RightFoot, 15..25) => (Verdict::UNDETECTED, Vec3::NAN),
                _ => (Verdict::trusted(1.0), points[joint]),
            };
            report.verdicts.push(verdict);
            report.before.push(before);
            report.after.push(points[joint]);
        }
    }
    report
}
