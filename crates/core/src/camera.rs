//! The camera behind points that were seen in a picture.

use std::path::PathBuf;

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

/// How one of several views was found to lie.
#[derive(Debug, Clone, PartialEq)]
pub struct ViewFit {
    /// Its video or its landmarks.
    pub file: PathBuf,
    /// When its first frame was taken, in seconds of the result.
    pub offset: f64,
    /// Whether its sound gave that, before the motion made it exact.
    pub is_heard: bool,
    /// Its camera.
    pub viewpoint: Viewpoint,
    /// Its picture's width and height. With none stated, the longer is [`Self::USUAL_SIDE`].
    pub size: [u32; 2],
    /// The mean distance from the joints that it saw to the fused ones, in those pixels.
    pub error: f32,
    /// The share of the result's frames in which it had a part.
    pub share: f32,
}

impl ViewFit {
    /// In pixels.
    pub const USUAL_SIDE: f32 = 1920.0;

    /// Its file's name, without the folders.
    pub fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().display().to_string()
    }

    /// The angle of view across the picture's longer side, in degrees.
    pub fn fov(&self) -> f32 {
        2.0 * (self.viewpoint.span.abs().max_element() / 2.0).atan().to_degrees()
    }

    /// Whether its picture is a mirror image.
    pub fn is_mirrored(&self) -> bool {
        self.viewpoint.span.x < 0.0
    }
}

/// One camera of a calibration, in OpenCV's model.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibrated {
    /// What the calibration calls it.
    pub name: String,
    /// In pixels: the picture's sides, the focal length along each, and where the axis meets the picture.
    pub size: Vec2,
    #[allow(missing_docs)]
    pub focal: Vec2,
    #[allow(missing_docs)]
    pub centre: Vec2,
    /// k1, k2, p1, p2 and k3; or for a fisheye, k1 to k4.
    pub distortions: [f32; 5],
    #[allow(missing_docs)]
    pub is_fisheye: bool,
    /// From its axes to the calibration's, in the calibration's unit.
    pub pose: Transform,
}

impl Calibrated {
    /// The tangents, right and down from the axis, of what shows at `pixel`.
    pub fn tangent(&self, pixel: Vec2) -> Vec2 {
        const ROUNDS: usize = 10;
        let (bent, [k1, k2, p1, p2, k3]) = ((pixel - self.centre) / self.focal, self.distortions);
        let straighter = |at: Vec2, _| {
            let square = at.length_squared();
            if self.is_fisheye {
                return bent / (1.0 + square * (k1 + square * (k2 + square * (p1 + square * p2))));
            }
            let skew = Vec2::new(p2, p1);
            (bent - 2.0 * at * at.dot(skew) - square * skew) / (1.0 + square * (k1 + square * (k2 + square * k3)))
        };
        let found = (0..ROUNDS).fold(bent, straighter);
        if self.is_fisheye { found.normalize_or_zero() * found.length().tan() } else { found }
    }
}
