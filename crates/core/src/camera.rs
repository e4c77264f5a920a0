//! The camera behind points that were seen in a picture.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Transform;

/// What a file or the user says of a camera.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Camera {
    /// The picture's width and height, in pixels.
    pub size: Option<[u32; 2]>,
    /// The angle of view across the picture's longer side, in radians.
    pub fov: Option<f32>,
}

impl Camera {
    /// This, with what it leaves open taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { size: self.size.or(other.size), fov: self.fov.or(other.fov) }
    }
}

/// Where one frame of a result was seen from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewpoint {
    /// From the camera's axes, which are X right, Y down and Z ahead, to the result's space.
    pub camera: Transform,
    /// The tangents that the picture's width and height span. The first is negative for a mirror image.
    pub span: Vec2,
    /// The picture's width and height in the numbers of the points that were given: ones, or pixels.
    pub extent: Vec2,
    /// The performer's hips, in the camera's axes.
    pub hips: Vec3,
}

impl Viewpoint {
    /// Where `point` shows, in shares of the picture's width and height from its top left, and how far ahead it is.
    pub fn project(&self, point: Vec3) -> Vec3 {
        let ahead = self.camera.inverse().apply(point);
        (ahead.xy() / ahead.z / self.span + 0.5).extend(ahead.z)
    }

    /// The same view of a result that has been moved `by` this.
    pub fn then(self, by: Transform) -> Self {
        Self { camera: by * self.camera, ..self }
    }
}
