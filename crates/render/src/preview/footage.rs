//! The video behind a figure, and the camera that took it.

use std::fmt::Debug;
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use posewright_core::Viewpoint;

use super::camera::Perspective;
use super::picture::Canvas;
use crate::RenderError;
use crate::colours::Rgb;

/// A source of a video's pictures.
pub trait Footage: Debug + Send + Sync {
    /// Their width over their height.
    fn aspect(&self) -> f32;
    /// The one that shows at `time`, as rows of sRGB at this width and height. Rising times are the fastest.
    fn picture(&self, time: f64, size: (usize, usize)) -> Result<Vec<Rgb>, String>;
}

#[derive(Debug, Clone)]
pub(super) struct Backdrop {
    pub footage: Arc<dyn Footage>,
    /// One for each frame of the figure, and at least one.
    pub viewpoints: Vec<Viewpoint>,
    pub frame_time: f64,
}

impl Backdrop {
    pub fn picture(&self, time: f64, (width, height): (usize, usize)) -> Result<Canvas, RenderError> {
        let pixels = self.footage.picture(time, (width, height)).map_err(RenderError::Footage)?;
        Ok(Canvas { width, height, pixels })
    }

    pub fn camera(&self, time: f64, (width, height): (usize, usize)) -> Perspective {
        let view = &self.viewpoints[((time / self.frame_time).round() as usize).min(self.viewpoints.len() - 1)];
        let axes = Mat3::from_diagonal(Vec3::new(view.span.x.signum(), -view.span.y.signum(), -1.0));
        Perspective {
            eye: view.camera.translation,
            target: view.camera.apply(view.hips),
            to_view: axes * Mat3::from_quat(view.camera.rotation.conjugate()),
            focal: height as f32 / view.span.y.abs(),
            centre: Vec2::new(width as f32, height as f32) / 2.0,
        }
    }
}
