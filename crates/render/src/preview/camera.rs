//! From the world to a cell's pixels.

use glam::{Mat3, Vec2, Vec3};

/// A perspective view. Its own space has X to the right, Y up and Z towards the viewer.
#[derive(Clone, Copy)]
pub struct Perspective {
    pub eye: Vec3,
    pub target: Vec3,
    pub to_view: Mat3,
    /// In pixels.
    pub focal: f32,
    /// The pixel that the target lands on.
    pub centre: Vec2,
}

impl Perspective {
    /// The pixel and the depth in metres; NaN behind the camera.
    pub fn project(&self, point: Vec3) -> Vec3 {
        let view = self.to_view * (point - self.eye);
        if -view.z < 0.02 * self.eye.distance(self.target) {
            return Vec3::NAN;
        }
        (self.centre + Vec2::new(view.x, -view.y) * (self.focal / -view.z)).extend(-view.z)
    }
}
