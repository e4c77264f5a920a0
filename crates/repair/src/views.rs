//! Takes that several cameras saw. The method is in `posewright_lift`.

use std::path::PathBuf;

use glam::{Vec2, Vec3Swizzles};
use posewright_core::{Calibrated, Camera, Frame, Landmark, Measure, Take};
use posewright_lift::{self as lift, LiftOptions, LiftedTake, PersonFrames};

use crate::even::EvenFrames;
use crate::{RepairError, SolveOptions};

/// A calibration's picture may differ in shape from a view's by this share, as an encoder pads its sides.
const SAME_SHAPE: f32 = 0.02;

/// What one of several cameras recorded.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct View {
    /// Its file.
    pub file: PathBuf,
    /// Everyone in it who may be the performer. The first view's is the take that is repaired.
    pub people: Vec<Take>,
    /// As in [`SolveOptions`].
    pub aspect: Option<f32>,
    /// Likewise.
    pub size: Option<[u32; 2]>,
    /// Likewise, in radians.
    pub fov: Option<f32>,
    /// The seconds from one value to the next, and how loud its sound is in each.
    pub loudness: (f32, Vec<f32>),
    /// Its camera, if that is known.
    pub calibration: Option<Calibrated>,
}

/// Makes `frames` what a plain lens with the same focal length would have seen, and says so in `options`.
fn straighten(people: &mut [PersonFrames], options: &mut LiftOptions, camera: &Calibrated) -> Result<(), String> {
    let stated = options.camera.size.map(|size| Vec2::from(size.map(|side| side as f32)));
    let shape = stated.map(|size| size.x / size.y).or(options.aspect);
    if shape.is_some_and(|shape| (shape * camera.size.y / camera.size.x - 1.0).abs() > SAME_SHAPE) {
        let Vec2 { x, y } = camera.size;
        return Err(format!(
            "its picture has another shape than the calibration's `{}`, which is {x} by {y}; check the order of the views, and that none was turned",
            camera.name
        ));
    }
    let size = stated.unwrap_or(camera.size);
    let zoom = camera.size.max_element() / size.max_element();
    let extent = if options.measure == Measure::Pixels { size } else { Vec2::ONE };
    for Frame { points, .. } in people.iter_mut().flat_map(|person| &mut person.frames) {
        for &landmark in Landmark::ALL {
            let tangent = camera.tangent(points[landmark].xy() / extent * size * zoom);
            points[landmark] = ((tangent * camera.focal.x / (size * zoom) + 0.5) * extent).extend(points[landmark].z);
        }
    }
    let fov = 2.0 * (camera.size.max_element() / 2.0 / camera.focal.x).atan();
    options.camera = Camera { size: Some(size.as_uvec2().into()), fov: Some(fov) };
    Ok(())
}

/// Lifts `first`, which is the person of the first of the views in `options`.
pub(crate) fn lift(first: &EvenFrames, options: &SolveOptions) -> Result<LiftedTake, RepairError> {
    let refuse = |view: &View, cause: String| RepairError::View { file: view.file.clone(), cause };
    let mut views = Vec::new();
    for (number, view) in options.views.iter().enumerate() {
        let camera = Camera { size: view.size, fov: view.fov };
        let own = SolveOptions { aspect: view.aspect, camera, height: options.height, ..SolveOptions::default() };
        let lifting = view.people.first().map_or(options.lifting(), |take| own.for_take(take).lifting());
        let mut lifting =
            lifting.ok_or_else(|| refuse(view, "it holds no points in a picture, so it is no camera's view".into()))?;
        let frames_of = |even: &EvenFrames| PersonFrames { frames: even.frames.clone(), dt: even.frame_time as f32 };
        let mut people = if number == 0 { vec![frames_of(first)] } else { Vec::new() };
        for take in &view.people {
            people.push(frames_of(&EvenFrames::of(take, false)?));
        }
        if let Some(camera) = &view.calibration {
            straighten(&mut people, &mut lifting, camera).map_err(|cause| refuse(view, cause))?;
        }
        let pose = view.calibration.as_ref().map(|camera| camera.pose);
        views.push(lift::CameraView { people, options: lifting, loudness: view.loudness.clone(), pose });
    }
    let mut lifted =
        lift::lift_views(&views).map_err(|error| refuse(&options.views[error.view()], error.to_string()))?;
    lifted.views.iter_mut().zip(&options.views).for_each(|(fit, view)| fit.file.clone_from(&view.file));
    Ok(lifted)
}
