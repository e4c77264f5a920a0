//! The cameras and the performer's path, as seen from above.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::{Report, rotation};

/// The drawing's side, and the length of a camera's wedge, in pixels.
pub const SIDE: f32 = 360.0;
const WEDGE: f32 = 34.0;
const MOST_POINTS: usize = 400;

/// In pixels. Shapes are lists of points for SVG.
pub struct FloorPlan {
    pub path: String,
    /// Each one's place and wedge.
    pub cameras: Vec<(Vec2, String)>,
    pub metre: f32,
}

impl FloorPlan {
    pub fn of(report: &Report) -> Self {
        let step = report.joints.len().max(1) * report.frame_count().div_ceil(MOST_POINTS).max(1);
        let path: Vec<Vec2> = report.after.iter().step_by(step).map(|hips| hips.xz()).collect();
        let places =
            || path.iter().copied().chain(report.views.iter().map(|view| view.viewpoint.camera.translation.xz()));
        let (low, high) = (places().fold(Vec2::MAX, Vec2::min), places().fold(Vec2::MIN, Vec2::max));
        let metre = (SIDE - 2.0 * WEDGE) / (high - low).max_element().max(1.0);
        let drawn = |place: Vec2| (place - low.midpoint(high)) * metre + SIDE / 2.0;
        let listed = |points: &mut dyn Iterator<Item = Vec2>| {
            points.map(|at| format!("{:.1},{:.1} ", at.x, at.y)).collect::<String>()
        };
        let camera = |view: &posewright_core::ViewFit| {
            let (pose, half) = (view.viewpoint.camera, (view.viewpoint.span.x.abs() / 2.0).atan());
            let edge = |side: f32| {
                (rotation::exp(Vec3::Y * side * half) * pose.rotation * Vec3::Z).xz().normalize_or_zero() * WEDGE
            };
            let place = drawn(pose.translation.xz());
            (place, listed(&mut [place + edge(-1.0), place, place + edge(1.0)].into_iter()))
        };
        Self {
            path: listed(&mut path.iter().copied().map(drawn)),
            cameras: report.views.iter().map(camera).collect(),
            metre,
        }
    }
}
