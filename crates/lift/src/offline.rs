//! Lifts a whole take, looking both ways.

use glam::{Quat, Vec3};
use posewright_core::stats::runs;
use posewright_core::{Frame, Note};
use posewright_motion::contact::{HoldTimes, cancel_slip};
use posewright_motion::smooth::{self, blur};

use crate::body::{ANKLE, COUNT, FEET, HEEL};
use crate::bones::Bones;
use crate::estimate::Estimate;
use crate::evidence::firmness;
use crate::floor::{self, Footing};
use crate::legs::HiddenLegs;
use crate::lens::Lens;
use crate::lifted::{Placed, sees_feet, sees_legs};
use crate::sighting::Sighting;
use crate::survey::Survey;
use crate::{LiftOptions, Lifted, path, recurrence};

/// This many frames show a picture's shape.
const MOST_SAMPLES: usize = 200;
/// Poses are smoothed above this many cycles a second. The network's interleaved steps do not quite agree.
const CUTOFF: f32 = 6.0;
/// The seconds over which a moving camera's tilt is averaged.
const TILTING: f32 = 1.0;
/// The seconds over which the camera that is reported follows what the path and the picture disagree on.
const FOLLOWING: f32 = 0.3;
/// A tracker's errors are slow, so a still foot is held for long.
pub(crate) const HOLD: HoldTimes = HoldTimes { free: 0.06, planted: 1.5 };

/// A take in the world.
#[derive(Debug, Clone)]
pub struct LiftedTake {
    /// None where the camera saw nobody.
    pub frames: Vec<Option<Lifted>>,
    /// What was guessed.
    pub notes: Vec<Note>,
}

/// Lifts `frames`, which are `dt` seconds apart. The body starts over the origin, and the camera looks along -Z.
pub fn lift(frames: &[Frame], dt: f32, options: &LiftOptions) -> LiftedTake {
    let samples: Vec<&Frame> = frames.iter().step_by(frames.len().div_ceil(MOST_SAMPLES).max(1)).collect();
    let mut lens = Lens::of(&samples, options);
    let sight = |lens: &Lens| frames.iter().map(|frame| Sighting::of(frame, lens)).collect::<Vec<_>>();

    let (mut sightings, mut survey) = (sight(&lens), Survey::default());
    let mut estimates = recurrence::of_take(&sightings, dt, false);
    estimates.iter().for_each(|estimate| survey.step(estimate.as_ref(), lens.focal, dt, f32::INFINITY));
    let is_steady = options.is_steady.unwrap_or(!survey.has_moved());
    if is_steady {
        lens.focal = survey.focal().filter(|_| options.camera.fov.is_none()).unwrap_or(lens.focal);
        sightings = sight(&lens);
        estimates = recurrence::of_take(&sightings, dt, true);
    }
    let notes = options.notes(&lens, survey.focal().is_some(), !is_steady);

    let levels = levels(&estimates, dt, is_steady, options);
    let mut legs = HiddenLegs::default();
    for ((estimate, sighting), &level) in estimates.iter_mut().zip(&sightings).zip(&levels) {
        let Some((estimate, sighting)) = estimate.as_mut().zip(sighting.as_ref()) else { continue };
        legs.step(estimate, level, sees_legs(sighting, &lens), dt);
        *estimate = estimate.turned(level);
    }
    let stretches = runs(frames.len(), |frame| estimates[frame].is_some());
    let mut bodies: Vec<Vec<Estimate>> =
        stretches.iter().map(|run| estimates[run.clone()].iter().flatten().copied().collect()).collect();
    let mut bones = Bones::default();
    bodies.iter().flatten().for_each(|estimate| bones.measure(estimate));
    for (run, bodies) in stretches.iter().zip(&mut bodies) {
        smooth_poses(bodies, dt);
        estimates[run.clone()].iter_mut().zip(bodies).for_each(|(estimate, body)| *estimate = Some(*body));
    }

    let mut path = path::of_take(&estimates, dt, is_steady);
    let seen =
        || sightings.iter().zip(&estimates).enumerate().filter_map(|(at, (a, b))| Some((at, a.as_ref()?, b.as_ref()?)));
    let footings: Vec<Footing> =
        seen().map(|(at, sighting, estimate)| Footing::of(estimate, path[at], sees_feet(sighting, &lens))).collect();
    let start = stretches.first().map_or(Vec3::ZERO, |run| path[run.start]);
    seen().zip(floor::of_take(&footings, dt)).for_each(|((at, ..), floor)| path[at] -= start.with_y(floor));

    let mut lifted = vec![None; frames.len()];
    for (run, mut bodies) in stretches.into_iter().zip(bodies) {
        hold_feet(&mut bodies, &path[run.clone()], dt);
        let mut cameras: Vec<Vec3> = run.clone().zip(&bodies).map(|(at, body)| path[at] - body.hips).collect();
        blur(&mut cameras, if is_steady { FOLLOWING / dt } else { 0.0 });
        for ((at, mut estimate), camera) in run.zip(bodies).zip(cameras) {
            bones.keep(&mut estimate);
            let (frame, estimate, level, hips) = (&frames[at], &estimate, levels[at], path[at]);
            let placed =
                sightings[at].as_ref().map(|sighting| Placed { frame, sighting, estimate, level, hips, camera });
            lifted[at] = placed.map(|placed| Lifted::new(&placed, &lens, options));
        }
    }
    LiftedTake { frames: lifted, notes }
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

fn smooth_poses(bodies: &mut [Estimate], dt: f32) {
    let stiffness = vec![Vec3::splat((std::f32::consts::TAU * CUTOFF * dt).powi(-4)); bodies.len()];
    let weights = vec![1.0; bodies.len()];
    for point in 0..COUNT {
        let samples: Vec<Vec3> = bodies.iter().map(|body| body.points[point]).collect();
        let smoothed = smooth::fit(&samples, &weights, &stiffness);
        bodies.iter_mut().zip(smoothed).for_each(|(body, place)| body.points[point] = place);
    }
}

fn hold_feet(bodies: &mut [Estimate], path: &[Vec3], dt: f32) {
    for (foot, point) in FEET.into_iter().enumerate() {
        let slips = bodies.windows(2).zip(path.windows(2)).map(|(pair, hips)| {
            (firmness(&pair[0], &pair[1], foot), hips[1] - hips[0] + pair[1].points[point] - pair[0].points[point])
        });
        let offsets = cancel_slip(slips, &vec![1.0; bodies.len()], HOLD, dt);
        bodies.iter_mut().zip(offsets).for_each(|(body, offset)| shift_foot(body, point, offset));
    }
}

/// A heel goes with its ankle.
pub(crate) fn shift_foot(body: &mut Estimate, point: usize, offset: Vec3) {
    body.points[point] += offset;
    if point < HEEL {
        body.points[point - ANKLE + HEEL] += offset;
    }
}
