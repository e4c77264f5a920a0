//! From a picture's numbers to directions from the camera.

use glam::{Vec2, Vec3Swizzles};
use posewright_core::Landmark::{LeftUpperArm, LeftUpperLeg};
use posewright_core::stats::mean;
use posewright_core::{Axis, Frame, Measure, Note, Setting};

use crate::{LiftOptions, picture};

/// A webcam's or a phone's focal length, over the picture's longer side: a view of 64 degrees.
pub(crate) const USUAL_FOCAL: f32 = 0.8;
/// Points with no depth whose shoulders are under their hips in more than this share of the frames have Y up.
const UPSIDE_DOWN: f32 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lens {
    pub measure: Measure,
    /// The picture's width and height, in the numbers of its points.
    pub extent: Vec2,
    /// The same over its longer side; negative along an axis that runs the other way from the camera's.
    sides: Vec2,
    /// Over the picture's longer side.
    pub focal: f32,
    pub is_mirrored: bool,
    /// The picture's size or shape, if it was not stated.
    guessed: Option<[u32; 2]>,
}

impl Lens {
    /// What `options` state, and what these frames of a body show of the rest.
    pub fn of(samples: &[&Frame], options: &LiftOptions) -> Self {
        let LiftOptions { measure, camera, aspect, is_mirrored, .. } = *options;
        let guessed = match (camera.size, aspect) {
            (None, _) if measure == Measure::Pixels => Some(picture::size(samples)),
            (None, None) => Some(picture::shape(samples, measure)),
            _ => None,
        };
        let size = camera.size.or(guessed).map(|[width, height]| Vec2::new(width as f32, height as f32));
        let size = size.unwrap_or(Vec2::new(aspect.unwrap_or(1.0), 1.0));
        let is_inverted = |frame: &&Frame| {
            let trunk = frame.points.middle(LeftUpperArm) - frame.points.middle(LeftUpperLeg);
            if trunk.is_finite() { f32::from(trunk.y > 0.0) } else { f32::NAN }
        };
        let is_flat = matches!(measure, Measure::Flat | Measure::Pixels);
        let y_is_up = options.up.map_or_else(
            || is_flat && mean(samples.iter().map(is_inverted)).is_some_and(|share| share > UPSIDE_DOWN),
            |up| up == Axis::Y,
        );
        let signs = Vec2::new(if is_mirrored { -1.0 } else { 1.0 }, if y_is_up { -1.0 } else { 1.0 });
        Self {
            measure,
            extent: if measure == Measure::Pixels { size } else { Vec2::ONE },
            sides: signs * size / size.max_element(),
            focal: camera.fov.map_or(USUAL_FOCAL, |fov| 0.5 / (fov / 2.0).tan()),
            is_mirrored,
            guessed,
        }
    }

    pub fn zoomed(self, factor: f32) -> Self {
        Self { focal: self.focal * factor, ..self }
    }

    /// The same, for the picture's mirror image.
    pub fn mirrored(self) -> Self {
        Self { sides: self.sides * Vec2::new(-1.0, 1.0), is_mirrored: !self.is_mirrored, ..self }
    }

    /// The tangents that the picture's width and height span.
    pub fn span(&self) -> Vec2 {
        self.sides / self.focal
    }

    /// Right and down from the camera's axis.
    pub fn tangent(&self, point: glam::Vec3) -> Vec2 {
        (point.xy() / self.extent - 0.5) * self.span()
    }

    pub fn shows(&self, tangent: Vec2) -> bool {
        tangent.abs().cmple(self.span().abs() / 2.0).all()
    }

    /// All that was guessed of one camera and its performer.
    pub fn notes(&self, options: &LiftOptions, was_measured: bool, is_moving: bool) -> Vec<Note> {
        let view = (options.camera.fov.is_none() && !is_moving).then(|| {
            let how =
                if was_measured { "the performer's travel shows" } else { "nothing shows the lens, so it is given" };
            let degrees = 2.0 * (0.5 / self.focal).atan().to_degrees();
            Note::guess(format!("{how} a view of {degrees:.0} degrees"), Setting::Fov)
        });
        let travel = (options.is_steady.is_none() && is_moving).then(|| {
            let text = "the camera or the floor moves, so the travel was worked out from the body";
            Note::guess(text, Setting::Travel)
        });
        [self.note(), view, travel, options.size_note()].into_iter().flatten().collect()
    }

    /// What was guessed of the picture.
    pub fn note(&self) -> Option<Note> {
        let [width, height] = self.guessed?;
        Some(if self.measure == Measure::Pixels {
            Note::guess(format!("the points fit a picture of {width} by {height} pixels"), Setting::Size)
        } else {
            let text = format!("the lengths of the bones say that the picture's shape was {width}:{height}");
            Note::guess(text, Setting::Aspect)
        })
    }
}
