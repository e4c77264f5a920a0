//! Live repair of either kind of input, at whatever times it comes.

use posewright::{Error, Frame, LiveRepair, LiveRigRepair, Note, RepairOptions, Skeleton, Transform};
use posewright_core::Measure;
use posewright_motion::clock::{Clock, Step};
use posewright_repair::LivePose;

/// A solved bone that has changed by more than this, in metres, makes a new skeleton.
const SETTLED: f32 = 0.002;
/// The fewest seconds between new skeletons, each of which fits the avatar again.
const REFIT_SECONDS: f64 = 0.5;
/// A pose that is due within this many steps of the next step makes that one step, so that jitter causes no stutter.
const TOLERANCE: f64 = 0.7;
/// The most steps that are made to catch up after a pause.
const MOST_STEPS: f64 = 30.0;

/// Repairs and solves points.
#[derive(Debug, Clone)]
pub(crate) struct PointEngine {
    repair: LiveRepair,
    pub frame: Frame,
    pub measure: Measure,
    pub fingers: bool,
    pub skeleton: Skeleton,
    /// When the skeleton was last made, if a body had been seen by then.
    fitted_at: Option<f64>,
}

impl PointEngine {
    pub fn new(frame_time: f64, measure: Measure, fingers: bool, options: &RepairOptions) -> Result<Self, Error> {
        let mut options = options.clone();
        (options.solve.measure, options.solve.fingers) = (measure, Some(fingers));
        let repair = LiveRepair::new(frame_time, &options)?;
        Ok(Self { skeleton: repair.skeleton()?, repair, frame: Frame::default(), measure, fingers, fitted_at: None })
    }

    /// Says whether the skeleton is new.
    pub fn step(&mut self, time: f64, frame: &Frame) -> Result<bool, Error> {
        self.frame = *frame;
        let pose = self.repair.step_at(time, frame);
        let mut bones = pose.local().iter().zip(self.skeleton.joints()).skip(1);
        let is_stale = pose.has_body()
            && self.fitted_at.is_none_or(|then| time - then >= REFIT_SECONDS)
            && bones.any(|(local, joint)| local.translation.distance(joint.rest.translation) > SETTLED);
        if is_stale {
            (self.skeleton, self.fitted_at) = (self.repair.skeleton()?, Some(time));
        }
        Ok(is_stale)
    }
}

/// Repairs a rig's poses.
#[derive(Debug, Clone)]
pub(crate) struct RigEngine {
    repair: LiveRigRepair,
    frame_time: f64,
    pub skeleton: Skeleton,
    /// The latest pose as it came.
    pub given: Vec<Transform>,
    before: Vec<Transform>,
    between: Vec<Transform>,
    clock: Clock,
    /// Seconds since the first pose, with long pauses cut short.
    time: f64,
}

impl RigEngine {
    pub fn new(frame_time: f64, skeleton: &Skeleton, options: &RepairOptions) -> Result<Self, Error> {
        let (repair, rest) = (LiveRigRepair::new(skeleton, frame_time, options)?, skeleton.rest_local());
        let (skeleton, given, before) = (skeleton.clone(), rest.clone(), rest.clone());
        let clock = Clock::new(frame_time, TOLERANCE);
        Ok(Self { repair, frame_time, skeleton, given, before, between: rest, clock, time: 0.0 })
    }

    /// Takes a pose that comes `dt` seconds after the last, and makes as many even steps as that calls for.
    pub fn step(&mut self, dt: f64, local: &[Transform]) {
        self.before.copy_from_slice(&self.given);
        for (slot, given) in self.given.iter_mut().zip(local) {
            if given.translation.is_finite() && given.rotation.is_normalized() {
                *slot = *given;
            }
        }
        self.time += dt.min(MOST_STEPS * self.frame_time);
        self.clock.push(self.time, f64::INFINITY);
        while let Some(step) = self.clock.pop() {
            if let Step::Between(share) | Step::Pause(share) = step {
                for ((slot, before), given) in self.between.iter_mut().zip(&self.before).zip(&self.given) {
                    *slot = before.lerp(*given, share);
                }
            }
            self.repair.step(if step == Step::Latest { &self.given } else { &self.between });
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Engine {
    Points(Box<PointEngine>),
    Rig(Box<RigEngine>),
}

impl Engine {
    pub fn pose(&self) -> &LivePose {
        match self {
            Self::Points(engine) => engine.repair.pose(),
            Self::Rig(engine) => engine.repair.pose(),
        }
    }

    pub fn skeleton(&self) -> &Skeleton {
        match self {
            Self::Points(engine) => &engine.skeleton,
            Self::Rig(engine) => &engine.skeleton,
        }
    }

    pub fn notes(&self) -> Vec<Note> {
        match self {
            Self::Points(engine) => engine.repair.notes(),
            Self::Rig(_) => Vec::new(),
        }
    }
}
