//! What the user may state.

use glam::{Quat, Vec3};
use posewright_core::{Axis, Camera, Measure, Note, Setting};

use crate::body::STATURE;

/// What is known beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct LiftOptions {
    /// What the frames' numbers are. It must be one that [`Measure::is_pictured`].
    pub measure: Measure,
    /// The picture's size and the lens.
    pub camera: Camera,
    /// The picture's width over its height, where its size is not known.
    pub aspect: Option<f32>,
    /// Whether the picture is a mirror image.
    pub is_mirrored: bool,
    /// The picture's axis that is exactly up.
    pub up: Option<Axis>,
    /// The performer's, in metres.
    pub height: Option<f32>,
    /// Whether the camera stands still, so that the picture shows the travel.
    pub is_steady: Option<bool>,
}

impl LiftOptions {
    /// From the camera's axes to the world's, with the camera looking along -Z. `up` is what the body shows.
    pub(crate) fn level(&self, up: Vec3) -> Quat {
        let up = match self.up {
            Some(Axis::Y) => Vec3::NEG_Y,
            Some(axis) => axis.vector().with_x(if self.is_mirrored { -axis.vector().x } else { axis.vector().x }),
            None => up.normalize_or(Vec3::NEG_Y),
        };
        Axis::NegY.to_y_up() * Quat::from_rotation_arc(up, Vec3::NEG_Y)
    }

    /// The performer's size over that of the estimates.
    pub(crate) fn size(&self) -> f32 {
        self.height.map_or(1.0, |height| height / STATURE)
    }

    pub(crate) fn size_note(&self) -> Option<Note> {
        let text = format!("a picture does not show size, so the body was made {STATURE} m tall");
        self.height.is_none().then(|| Note::guess(text, Setting::Height))
    }
}
