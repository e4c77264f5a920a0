//! The two kinds of stream: a sensor's points, and a rig's poses.

use posewright_core::{Frame, Note, Skeleton, Transform, Viewpoint};
use posewright_lift::LiveLift;

use super::driver::LiveDriver;
use super::pose::LivePose;
use crate::body::Proportions;
use crate::error::require_humanoid;
use crate::even::Resampler;
use crate::solve::{self, JointSet};
use crate::table::body_frame;
use crate::world::ground::LiveGround;
use crate::world::{LivePlacement, Placement, Stance};
use crate::{RepairError, RepairOptions, SolveOptions, lifting};

/// A stream that pauses for longer, in seconds, goes on from where it was: catching up would only add delay.
const LONGEST_PAUSE: f64 = 2.0;

/// Repairs and solves a sensor's points, frame by frame, adding no delay.
///
/// Poses come from the first frame on. Bone lengths, the unit and the tilt settle over the first seconds and then freeze.
#[derive(Debug, Clone)]
pub struct LiveRepair {
    options: SolveOptions,
    resampler: Resampler,
    placement: LivePlacement,
    ground: LiveGround,
    /// For a picture's points, in the place of those two.
    lift: Option<Box<LiveLift>>,
    /// From the sensor's numbers to the space of the latest pose.
    pub(super) placed_by: Placement,
    viewpoint: Option<Viewpoint>,
    joints: JointSet,
    driver: LiveDriver,
}

impl LiveRepair {
    /// For a stream whose frames are `frame_time` seconds apart.
    pub fn new(frame_time: f64, options: &RepairOptions) -> Result<Self, RepairError> {
        let joints = JointSet { fingers: options.solve.fingers.unwrap_or(false) };
        Ok(Self {
            driver: LiveDriver::new(None, joints, frame_time, options)?,
            options: options.solve.clone(),
            resampler: Resampler::new(frame_time),
            placement: LivePlacement::default(),
            ground: LiveGround::default(),
            lift: options.solve.lifting().map(|lifting| Box::new(LiveLift::new(frame_time as f32, &lifting))),
            placed_by: Placement::IDENTITY,
            viewpoint: None,
            joints,
        })
    }

    /// Takes the next frame and gives its pose. For a frame that was lost, pass `Frame::default()`.
    pub fn step(&mut self, frame: &Frame) -> &LivePose {
        self.step_guided(frame, frame)
    }

    /// Takes a frame that was captured at `time`, in seconds, and gives the latest pose. Times may be uneven.
    ///
    /// It makes as many even steps as that time has reached, which may be none, and never waits for a later frame. After
    /// a time that falls, or a pause of over two seconds, it makes one step and counts on from there.
    pub fn step_at(&mut self, time: f64, frame: &Frame) -> &LivePose {
        self.resampler.push(time, frame, LONGEST_PAUSE);
        while let Some(frame) = self.resampler.pop() {
            self.step(&frame);
        }
        self.pose()
    }

    /// As [`Self::step`], learning the sensor's space from `guide`.
    pub(super) fn step_guided(&mut self, frame: &Frame, guide: &Frame) -> &LivePose {
        let dt = self.driver.dt;
        let lifted = self.lift.as_mut().map(|lift| lift.step(frame));
        let placement =
            if lifted.is_some() { Placement::IDENTITY } else { self.placement.step(guide, &self.options, dt) };
        let placed = lifted.as_ref().map_or_else(|| placement.apply(frame), |it| lifting::frame_of(it.as_ref()));
        let (lifted, mut to_result) = (lifted.flatten(), Transform::IDENTITY);
        self.viewpoint = lifted.map(|lifted| lifted.viewpoint).or(self.viewpoint);
        let space = self.placement.space();
        let SolveOptions { keep_space, travel, .. } = self.options;
        match space.filter(|_| !keep_space) {
            Some(space) => {
                let mut ground = |stance: &Stance, body: &Proportions| {
                    to_result.translation = self.ground.step(stance, frame, space, body, dt, travel);
                    to_result.translation
                };
                self.driver.step(&placed, lifted.as_ref(), Some(&mut ground));
            }
            None => self.driver.step(&placed, lifted.as_ref(), None),
        }
        let to_sensor = space.map(|space| space.to_sensor_axes()).or(self.viewpoint.map(|view| view.camera.inverse()));
        if !self.driver.pose.has_body {
            let body = self.driver.body().clone();
            solve::stand(self.joints, &body, &mut self.driver.pose.local);
        } else if let Some(to_sensor) = to_sensor.filter(|_| keep_space) {
            to_result = to_sensor;
            self.driver.pose.local[0] = to_result * self.driver.pose.local[0];
        }
        let pose = &mut self.driver.pose;
        let seen = lifted.map_or(placed.points, |lifted| lifted.seen);
        (pose.points, pose.seen) = (solve::points(&pose.local), seen.map(|point| to_result.apply(point)));
        pose.viewpoint = self.viewpoint.map(|viewpoint| viewpoint.then(to_result));
        self.placed_by = placement.then(to_result);
        pose
    }

    /// The latest pose.
    pub fn pose(&self) -> &LivePose {
        &self.driver.pose
    }

    /// The skeleton that the poses belong to, with the bone lengths measured so far.
    pub fn skeleton(&self) -> Result<Skeleton, RepairError> {
        Ok(solve::skeleton(self.joints, self.driver.body())?)
    }

    /// What has been guessed about the sensor's space so far.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = self.placement.space().map_or_else(Vec::new, |space| space.notes(&self.options));
        notes.extend(self.lift.iter().flat_map(|lift| lift.notes()));
        notes.extend(self.ground.notes(&self.options));
        notes
    }
}

/// Repairs the poses of a humanoid skeleton, frame by frame, adding no delay.
#[derive(Debug, Clone)]
pub struct LiveRigRepair {
    skeleton: Skeleton,
    driver: LiveDriver,
    world: Vec<Transform>,
}

impl LiveRigRepair {
    /// For a stream of poses of `skeleton` that are `frame_time` seconds apart, in metres with Y up.
    pub fn new(skeleton: &Skeleton, frame_time: f64, options: &RepairOptions) -> Result<Self, RepairError> {
        require_humanoid(skeleton)?;
        let driver = LiveDriver::new(Some(skeleton), JointSet::default(), frame_time, options)?;
        Ok(Self { skeleton: skeleton.clone(), driver, world: skeleton.rest_local() })
    }

    /// The latest pose.
    pub fn pose(&self) -> &LivePose {
        &self.driver.pose
    }

    /// Takes the next pose, local to each parent, and gives it repaired. A joint that is absent from the slice, or
    /// not finite, keeps its last transform.
    pub fn step(&mut self, local: &[Transform]) -> &LivePose {
        for (slot, given) in self.driver.pose.local.iter_mut().zip(local) {
            if given.translation.is_finite() && given.rotation.is_normalized() {
                *slot = *given;
            }
        }
        self.skeleton.to_world(&self.driver.pose.local, &mut self.world);
        let frame = body_frame(&self.skeleton.points(&self.world));
        self.driver.step(&frame, None, None);
        let pose = &mut self.driver.pose;
        self.skeleton.to_world(&pose.local, &mut self.world);
        (pose.points, pose.seen) = (self.skeleton.points(&self.world), frame.points);
        pose
    }
}
