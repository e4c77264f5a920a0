//! Writes the procedural clips that `docs/reference/editing.md` is illustrated with, into the present folder.

use posewright::{Vec3, save_clip};
use posewright_sample::{Action, bent_walk, reach_to, retimed};

fn main() -> Result<(), posewright::Error> {
    let clips = [
        ("left", bent_walk(4.0, 1.0, 0.3)),
        ("right", bent_walk(4.0, 1.0, -0.3)),
        ("walk", bent_walk(4.0, 1.0, 0.0)),
        ("stroll", retimed(&bent_walk(4.0, 0.6, 0.0), 5.0, |time| 0.2 + 0.75 * time)),
        ("jump", Action::Jump.clip(2.4, 30.0)),
        ("out", reach_to(Vec3::new(-0.6, 1.25, 0.2), 1.6)),
        ("across", reach_to(Vec3::new(0.1, 1.2, 0.35), 1.8)),
        ("high", reach_to(Vec3::new(-0.2, 1.85, 0.25), 2.2)),
        ("ahead", reach_to(Vec3::new(-0.2, 1.4, 0.52), 2.0)),
    ];
    clips.iter().try_for_each(|(name, clip)| save_clip(clip, format!("{name}.bvh")))
}
