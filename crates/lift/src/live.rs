//! Lifts a stream, from its frames so far.

use glam::Vec3;
use posewright_core::{Frame, Note};
use posewright_motion::smooth::decay;

use crate::body::FEET;
use crate::bones::BoneLengths;
use crate::estimate::Estimate;
use crate::evidence::{HOLD, slip};
use crate::floor::{LiveFloor, LowestPoint};
use crate::legs::HiddenLegs;
use crate::lens::Lens;
use crate::observation::Observation;
use crate::path::LivePath;
use crate::recurrence::LiveNetwork;
use crate::self_calibration::SelfCalibration;
use crate::sighting::Sighting;
use crate::{LiftOptions, Lifted};

/// A picture's shape is guessed from this many frames, which are this many seconds apart.
const SAMPLES: (usize, f32) = (16, 0.15);
// Half-lives, in seconds.
/// Of what has been seen of the camera's moving.
const WATCHING: f32 = 3.0;
/// Of the tilt: under a steady camera, and under a moving one.
const TILTING: (f32, f32) = (20.0, 0.7);
/// With which the focal length closes on what self-calibration has found.
const FOCUSING: f32 = 1.0;
/// Of a pose's jitter.
const STEADYING: f32 = 0.012;

/// What there is once a body has been seen.
#[derive(Debug, Clone, Copy)]
struct BodyState {
    path: LivePath,
    floor: Option<LiveFloor>,
    /// The sum of what the frames say is up, the earlier ones faded.
    up: Vec3,
    offsets: [Vec3; FEET.len()],
}

/// Lifts frames one at a time, adding no delay. The body starts over the origin, and the camera looks along -Z.
#[derive(Debug, Clone)]
pub struct LiveLift {
    options: LiftOptions,
    dt: f32,
    samples: Vec<Frame>,
    /// The seconds that have shown a body.
    seen: f32,
    lens: Lens,
    /// The network, when it trusts the camera to stand still and when it does not.
    steady: LiveNetwork,
    moving: LiveNetwork,
    calibration: SelfCalibration,
    legs: HiddenLegs,
    bones: BoneLengths,
    /// The frame before, if it showed anyone, in the camera's axes.
    last: Option<Estimate>,
    body: Option<BodyState>,
}

impl LiveLift {
    /// For frames that are `dt` seconds apart.
    pub fn new(dt: f32, options: &LiftOptions) -> Self {
        Self {
            options: *options,
            dt,
            samples: Vec::new(),
            seen: 0.0,
            lens: Lens::of(&[], options),
            steady: LiveNetwork::new(dt, true),
            moving: LiveNetwork::new(dt, false),
            calibration: SelfCalibration::default(),
            legs: HiddenLegs::default(),
            bones: BoneLengths::default(),
            last: None,
            body: None,
        }
    }

    /// None if the frame shows nobody.
    pub fn step(&mut self, frame: &Frame) -> Option<Lifted> {
        self.learn_lens(frame);
        let (dt, before, sighting) = (self.dt, self.last.take(), Sighting::of(frame, &self.lens));
        let (steady, moving) = (self.steady.step(sighting.as_ref()), self.moving.step(sighting.as_ref()));
        self.calibration.step(moving.as_ref(), self.lens.focal, dt, WATCHING);
        let is_steady = self.is_steady();
        let (sighting, mut now) = sighting.zip(if is_steady { steady } else { moving })?;
        let observation = Observation::first(frame, &sighting, &self.lens);
        let level = self.options.level(self.body.map_or(now.up, |body| body.up));
        self.legs.step(&mut now, level, observation.sight_of_legs(), dt);
        for (point, was) in now.points.iter_mut().zip(before.iter().flat_map(|before| before.points)) {
            *point = point.lerp(was, decay(dt, STEADYING));
        }
        self.last = Some(now);
        self.seen += dt;
        self.bones.measure(&now);

        let first = BodyState { path: LivePath::new(&now, dt), floor: None, up: Vec3::ZERO, offsets: [Vec3::ZERO; 4] };
        let BodyState { path, floor, up, offsets } = self.body.get_or_insert(first);
        let from = path.hips;
        path.step(before.as_ref(), &now, dt, is_steady);
        *up = *up * decay(dt, if is_steady { TILTING.0 } else { TILTING.1 }) + now.up;
        let (level, mut held) = (self.options.level(*up), now);
        for ((foot, point), offset) in FEET.into_iter().enumerate().zip(offsets) {
            let slip = before.map(|before| slip(&before, &now, foot, path.hips - from));
            *offset = slip.map_or(Vec3::ZERO, |slip| HOLD.follow(*offset, slip, dt));
            held.shift_foot(point, *offset);
        }
        self.bones.keep(&mut held);

        let (estimate, hips) = (&held.turned(level), level * path.hips);
        let sample = LowestPoint::of(estimate, hips, observation.sees_feet());
        let floor = floor.get_or_insert(LiveFloor::under(&sample));
        floor.step(&sample, dt);
        let hips = hips - Vec3::Y * floor.height;
        let camera = hips - estimate.hips;
        let lifted = Lifted::new(&[observation], estimate, level, hips, camera, &self.lens, self.options.size());

        if let Some(focal) = self.calibration.focal().filter(|_| is_steady && self.options.camera.fov.is_none()) {
            let change = (focal / self.lens.focal).powf(1.0 - decay(dt, FOCUSING));
            path.refocus(now.hips, change);
            self.lens.focal *= change;
        }
        Some(lifted)
    }

    fn is_steady(&self) -> bool {
        self.options.is_steady.unwrap_or(!self.calibration.is_moving())
    }

    fn learn_lens(&mut self, frame: &Frame) {
        let is_due = self.samples.len() < SAMPLES.0 && self.seen >= self.samples.len() as f32 * SAMPLES.1;
        if is_due && posewright_core::Landmark::BODY.iter().any(|&joint| frame.points.has(joint)) {
            self.samples.push(*frame);
            let found = Lens::of(&self.samples.iter().collect::<Vec<_>>(), &self.options);
            let focal = std::mem::replace(&mut self.lens, found).focal;
            self.lens.focal = focal;
        }
    }

    /// What has been guessed so far.
    pub fn notes(&self) -> Vec<Note> {
        let notes = |_| self.lens.notes(&self.options, self.calibration.focal().is_some(), !self.is_steady());
        self.body.as_ref().map_or_else(Vec::new, notes)
    }
}
