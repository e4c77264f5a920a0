//! Lifts a whole take, looking both ways.

use glam::{Quat, Vec3};
use posewright_core::stats::runs;
use posewright_core::{Frame, Note, ViewFit};
use posewright_motion::contact::cancel_slip;
use posewright_motion::smooth::{self, blur};

use crate::body::{COUNT, FEET};
use crate::bones::Bones;
use crate::estimate::Estimate;
use crate::evidence::{HOLD, slip};
use crate::floor::{self, Footing};
use crate::legs::HiddenLegs;
use crate::lens::Lens;
use crate::observation::Witness;
use crate::reading::Reading;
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
    let (mut reading, survey) = Reading::surveyed(frames, dt, options);
    let is_steady = options.is_steady.unwrap_or(!survey.has_moved());
    if is_steady {
        reading.lens.focal = survey.focal().filter(|_| options.camera.fov.is_none()).unwrap_or(reading.lens.focal);
        reading = Reading::new(frames, dt, reading.lens, true);
    }
    let Reading { lens, sightings, estimates, .. } = reading;
    let witnesses =
        |at: usize| sightings[at].iter().map(|sighting| Witness::first(&frames[at], sighting, &lens)).collect();
    let frames = settle(estimates, &witnesses, &lens, dt, is_steady, options);
    let notes = lens.notes(options, survey.focal().is_some(), !is_steady);
    LiftedTake { frames, notes, views: Vec::new() }
}

/// Puts `estimates`, which are in the axes of the camera with this `lens`, in the world. Each frame has its `witnesses`.
pub(crate) fn settle<'a>(
    mut estimates: Vec<Option<Estimate>>,
    witnesses: &dyn Fn(usize) -> Vec<Witness<'a>>,
    lens: &Lens,
    dt: f32,
    is_steady: bool,
    options: &LiftOptions,
) -> Vec<Option<Lifted>> {
    let levels = levels(&estimates, dt, is_steady, options);
    let (mut legs, mut bones) = (HiddenLegs::default(), Bones::default());
    for (at, (estimate, &level)) in estimates.iter_mut().zip(&levels).enumerate() {
        let Some(estimate) = estimate else { continue };
        legs.step(estimate, level, witnesses(at).iter().map(Witness::sight_of_legs).fold(0.0, f32::max), dt);
        *estimate = estimate.turned(level);
        bones.measure(estimate);
    }
    let stretches = runs(estimates.len(), |frame| estimates[frame].is_some());
    stretches.iter().for_each(|run| smooth_poses(&mut estimates[run.clone()], dt));

    let mut path = path::of_take(&estimates, dt, is_steady);
    let seen = || estimates.iter().enumerate().filter_map(|(at, estimate)| Some((at, estimate.as_ref()?)));
    let footings: Vec<Footing> = seen()
        .map(|(at, estimate)| Footing::of(estimate, path[at], witnesses(at).iter().any(Witness::sees_feet)))
        .collect();
    let start = stretches.first().map_or(Vec3::ZERO, |run| path[run.start]);
    seen().zip(floor::of_take(&footings, dt)).for_each(|((at, ..), floor)| path[at] -= start.with_y(floor));

    let mut lifted = vec![None; estimates.len()];
    for run in stretches {
        let mut bodies: Vec<Estimate> = estimates[run.clone()].iter().flatten().copied().collect();
        hold_feet(&mut bodies, &path[run.clone()], dt);
        let mut cameras: Vec<Vec3> = run.clone().zip(&bodies).map(|(at, body)| path[at] - body.hips).collect();
        blur(&mut cameras, if is_steady { FOLLOWING / dt } else { 0.0 });
        for ((at, mut estimate), camera) in run.zip(bodies).zip(cameras) {
            bones.keep(&mut estimate);
            lifted[at] =
                Some(Lifted::new(&witnesses(at), &estimate, levels[at], path[at], camera, lens, options.size()));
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
