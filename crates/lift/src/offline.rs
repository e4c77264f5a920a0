//! Lifts a whole take, looking both ways.

use glam::{Quat, Vec3};
use posewright_core::stats::runs;
use posewright_core::{Frame, Note, ViewFit};
use posewright_motion::contact::cancel_slip;
use posewright_motion::smooth::{self, blur};

use crate::body::{COUNT, FEET};
use crate::bones::BoneLengths;
use crate::estimate::Estimate;
use crate::evidence::{HOLD, slip};
use crate::floor::{self, LowestPoint};
use crate::legs::HiddenLegs;
use crate::lens::Lens;
use crate::observation::Observation;
use crate::single_view::SingleView;
use crate::{LiftOptions, Lifted, path};

/// Poses are smoothed above this many cycles a second. The network's interleaved steps do not quite agree.
const CUTOFF: f32 = 6.0;
/// The seconds over which a moving camera's tilt is averaged.
const TILTING: f32 = 1.0;
/// The seconds over which the camera that is reported follows what the path and the picture disagree on.
const FOLLOWING: f32 = 0.3;

/// A take in the world.
#[derive(Debug, Clone)]
pub struct LiftedTake {
    /// None where the camera saw nobody.
    pub frames: Vec<Option<Lifted>>,
    /// What was guessed.
    pub notes: Vec<Note>,
    /// One for each camera, if there were several.
    pub views: Vec<ViewFit>,
}

/// Lifts `frames`, which are `dt` seconds apart. The body starts over the origin, and the camera looks along -Z.
pub fn lift(frames: &[Frame], dt: f32, options: &LiftOptions) -> LiftedTake {
    let (mut view, calibration) = SingleView::self_calibrated(frames, dt, options);
    let is_steady = options.is_steady.unwrap_or(!calibration.has_moved());
    if is_steady {
        view.lens.focal = calibration.focal().filter(|_| options.camera.fov.is_none()).unwrap_or(view.lens.focal);
        view = SingleView::new(frames, dt, view.lens, true);
    }
    let SingleView { lens, sightings, estimates, .. } = view;
    let observations =
        |at: usize| sightings[at].iter().map(|sighting| Observation::first(&frames[at], sighting, &lens)).collect();
    let frames = settle(estimates, &observations, &lens, dt, is_steady, options);
    let notes = lens.notes(options, calibration.focal().is_some(), !is_steady);
    LiftedTake { frames, notes, views: Vec::new() }
}

/// Puts `estimates`, which are in the axes of the camera with this `lens`, in the world. Each frame has its
/// `observations`.
pub(crate) fn settle<'a>(
    mut estimates: Vec<Option<Estimate>>,
    observations: &dyn Fn(usize) -> Vec<Observation<'a>>,
    lens: &Lens,
    dt: f32,
    is_steady: bool,
    options: &LiftOptions,
) -> Vec<Option<Lifted>> {
    let levels = levels(&estimates, dt, is_steady, options);
    let (mut legs, mut bones) = (HiddenLegs::default(), BoneLengths::default());
    for (at, (estimate, &level)) in estimates.iter_mut().zip(&levels).enumerate() {
        let Some(estimate) = estimate else { continue };
        legs.step(estimate, level, observations(at).iter().map(Observation::sight_of_legs).fold(0.0, f32::max), dt);
        *estimate = estimate.turned(level);
        bones.measure(estimate);
    }
    let stretches = runs(estimates.len(), |frame| estimates[frame].is_some());
    stretches.iter().for_each(|run| smooth_poses(&mut estimates[run.clone()], dt));

    let mut path = path::of_take(&estimates, dt, is_steady);
    let seen = || estimates.iter().enumerate().filter_map(|(at, estimate)| Some((at, estimate.as_ref()?)));
    let samples: Vec<LowestPoint> = seen()
        .map(|(at, estimate)| LowestPoint::of(estimate, path[at], observations(at).iter().any(Observation::sees_feet)))
        .collect();
    let start = stretches.first().map_or(Vec3::ZERO, |run| path[run.start]);
    seen().zip(floor::of_take(&samples, dt)).for_each(|((at, ..), floor)| path[at] -= start.with_y(floor));

    let mut lifted = vec![None; estimates.len()];
    for run in stretches {
        let mut bodies: Vec<Estimate> = estimates[run.clone()].iter().flatten().copied().collect();
        hold_feet(&mut bodies, &path[run.clone()], dt);
        let mut cameras: Vec<Vec3> = run.clone().zip(&bodies).map(|(at, body)| path[at] - body.hips).collect();
        blur(&mut cameras, if is_steady { FOLLOWING / dt } else { 0.0 });
        for ((at, mut estimate), camera) in run.zip(bodies).zip(cameras) {
            bones.keep(&mut estimate);
            lifted[at] =
                Some(Lifted::new(&observations(at), &estimate, levels[at], path[at], camera, lens, options.size()));
        }
    }
    lifted
}

/// For each frame, the turn from the camera's axes to the world's.
fn levels(estimates: &[Option<Estimate>], dt: f32, is_steady: bool, options: &LiftOptions) -> Vec<Quat> {
    let mut ups: Vec<Vec3> = estimates.iter().map(|estimate| estimate.map_or(Vec3::ZERO, |it| it.up)).collect();
    if is_steady {
        return vec![options.level(ups.iter().sum()); ups.len()];
    }
    blur(&mut ups, TILTING / dt);
    ups.into_iter().map(|up| options.level(up)).collect()
}

/// None of `bodies` is missing.
fn smooth_poses(bodies: &mut [Option<Estimate>], dt: f32) {
    let stiffness = vec![Vec3::splat((std::f32::consts::TAU * CUTOFF * dt).powi(-4)); bodies.len()];
    let weights = vec![1.0; bodies.len()];
    for point in 0..COUNT {
        let samples: Vec<Vec3> = bodies.iter().flatten().map(|body| body.points[point]).collect();
        let smoothed = smooth::fit(&samples, &weights, &stiffness);
        bodies.iter_mut().flatten().zip(smoothed).for_each(|(body, place)| body.points[point] = place);
    }
}

fn hold_feet(bodies: &mut [Estimate], path: &[Vec3], dt: f32) {
    for (foot, point) in FEET.into_iter().enumerate() {
        let slips = (1..bodies.len()).map(|at| slip(&bodies[at - 1], &bodies[at], foot, path[at] - path[at - 1]));
        let offsets = cancel_slip(slips, &vec![1.0; bodies.len()], HOLD, dt);
        bodies.iter_mut().zip(offsets).for_each(|(body, offset)| body.shift_foot(point, offset));
    }
}
