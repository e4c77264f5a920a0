//! Repair of a stream, in which no frame depends on a later one.

mod mender;
mod recorded;

use posewright_core::{Frame, Landmark, ModelError, Note, Points, Skeleton, Transform, Verdict};

use crate::aim::Aimer;
use crate::body::carrier;
use crate::feet::LiveFeet;
use crate::solve::{self, Rig, Solver};
use crate::table::{ByLandmark, Draft, decay};
use crate::world::LivePlacement;
use crate::{RepairError, RepairOptions, body_frame};
use mender::Mender;
pub(crate) use recorded::{repair_clip, repair_points};

/// The half-life, in seconds, with which a joint of a rig takes up its own twist again after a fault.
const RETURNING: f32 = 0.05;

/// One repaired frame of a stream.
#[derive(Debug, Clone)]
pub struct LivePose {
    local: Vec<Transform>,
    points: Points,
    seen: Points,
    verdicts: ByLandmark<Verdict>,
    has_body: bool,
}

impl LivePose {
    fn new(local: Vec<Transform>) -> Self {
        let verdicts = ByLandmark::all(Verdict::UNDETECTED);
        Self { local, points: Points::MISSING, seen: Points::MISSING, verdicts, has_body: false }
    }

    /// One transform for each joint of the skeleton, local to its parent.
    pub fn local(&self) -> &[Transform] {
        &self.local
    }

    /// Where the body's joints are.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// Where the sensor had them, in the same space.
    pub fn seen(&self) -> &Points {
        &self.seen
    }

    /// What became of a joint.
    pub fn verdict(&self, joint: Landmark) -> Verdict {
        self.verdicts[joint]
    }

    /// False until the stream has shown a body; the pose is then a T-pose.
    pub fn has_body(&self) -> bool {
        self.has_body
    }
}

fn checked(frame_time: f64, options: &RepairOptions) -> Result<f32, RepairError> {
    options.check()?;
    if (1e-4..=1e3).contains(&frame_time) {
        Ok(frame_time as f32)
    } else {
        Err(ModelError::FrameTime(frame_time).into())
    }
}

/// Repairs and solves a sensor's points, frame by frame, adding no delay.
///
/// Poses come from the first frame on. Bone lengths and the floor settle over the first seconds and then freeze.
#[derive(Debug, Clone)]
pub struct LiveRepair {
    keep_space: bool,
    placement: LivePlacement,
    mender: Mender,
    rig: Rig,
    solver: Solver,
    feet: LiveFeet,
    pose: LivePose,
}

impl LiveRepair {
    /// For a stream whose frames are `frame_time` seconds apart.
    pub fn new(frame_time: f64, options: &RepairOptions) -> Result<Self, RepairError> {
        let dt = checked(frame_time, options)?;
        let (mender, rig) = (Mender::new(dt, options), Rig { fingers: options.solve.fingers.unwrap_or(false) });
        Ok(Self {
            feet: LiveFeet::new(&solve::skeleton(rig, mender.body())?, dt, options.strength),
            keep_space: options.solve.keep_space,
            placement: LivePlacement::new(dt, options.solve.up),
            mender,
            solver: Solver::new(rig, dt),
            rig,
            pose: LivePose::new(vec![Transform::IDENTITY; rig.joint_count()]),
        })
    }

    /// Takes the next frame and gives its pose. For a frame that was lost, pass `Frame::default()`.
    pub fn step(&mut self, frame: &Frame) -> &LivePose {
        let placed = self.placement.step(frame);
        let to_result = if self.keep_space { self.placement.current.transform.inverse() } else { Transform::IDENTITY };
        let pose = &mut self.pose;
        match self.mender.step(&placed).copied() {
            Some(draft) => {
                self.solver.step(&draft.points, self.mender.body(), &mut pose.local);
                self.feet.step(&mut pose.local, &draft, self.mender.body());
                pose.local[0] = to_result * pose.local[0];
                (pose.verdicts, pose.has_body) = (draft.reported_verdicts(), true);
            }
            None => solve::stand(self.rig, self.mender.body(), &mut pose.local),
        }
        let mut world = ByLandmark::all(Transform::IDENTITY);
        for (&joint, &local) in Landmark::BODY.iter().zip(&pose.local) {
            world[joint] = carrier(joint).map_or(local, |parent| world[parent] * local);
            pose.points[joint] = world[joint].translation;
        }
        pose.seen = placed.points.map(|point| to_result.apply(point));
        pose
    }

    /// The skeleton that the poses belong to, with the bone lengths measured so far.
    pub fn skeleton(&self) -> Result<Skeleton, RepairError> {
        Ok(solve::skeleton(self.rig, self.mender.body())?)
    }

    /// What has been guessed about the sensor's space so far.
    pub fn notes(&self) -> Vec<Note> {
        self.placement.current.notes(self.keep_space)
    }
}

/// Repairs the poses of a humanoid skeleton, frame by frame, adding no delay.
#[derive(Debug, Clone)]
pub struct LiveRigRepair {
    skeleton: Skeleton,
    frame_time: f32,
    mender: Mender,
    aimer: Aimer,
    feet: LiveFeet,
    /// For each joint, the rotation to start from, and how much of it is still held over from before a fault.
    held: Vec<(glam::Quat, f32)>,
    world: Vec<Transform>,
    pose: LivePose,
}

impl LiveRigRepair {
    /// For a stream of poses of `skeleton` that are `frame_time` seconds apart, in metres with Y up.
    pub fn new(skeleton: &Skeleton, frame_time: f64, options: &RepairOptions) -> Result<Self, RepairError> {
        let dt = checked(frame_time, options)?;
        crate::require_humanoid(skeleton)?;
        Ok(Self {
            skeleton: skeleton.clone(),
            frame_time: dt,
            mender: Mender::new(dt, options),
            aimer: Aimer::new(skeleton),
            feet: LiveFeet::new(skeleton, dt, options.strength),
            held: skeleton.joints().iter().map(|joint| (joint.rest.rotation, 0.0)).collect(),
            world: skeleton.rest_local(),
            pose: LivePose::new(skeleton.rest_local()),
        })
    }

    /// Takes the next pose, local to each parent, and gives it repaired. A joint that is absent from the slice, or
    /// not finite, keeps its last transform.
    pub fn step(&mut self, local: &[Transform]) -> &LivePose {
        let pose = &mut self.pose;
        for (slot, given) in pose.local.iter_mut().zip(local) {
            if given.translation.is_finite() && given.rotation.is_normalized() {
                *slot = *given;
            }
        }
        self.skeleton.to_world(&pose.local, &mut self.world);
        let frame = body_frame(&self.skeleton.points(&self.world));
        if let Some(draft) = self.mender.step(&frame).copied() {
            hold_doubted(&mut self.held, &self.aimer, &draft, &mut pose.local, self.frame_time);
            self.aimer.aim(&mut pose.local, &draft.points);
            self.feet.step(&mut pose.local, &draft, self.mender.body());
            (pose.verdicts, pose.has_body) = (draft.reported_verdicts(), true);
        }
        self.skeleton.to_world(&pose.local, &mut self.world);
        (pose.points, pose.seen) = (self.skeleton.points(&self.world), frame.points);
        pose
    }
}

/// Points say nothing of a bone's twist, so a doubted joint starts from its last trusted rotation.
fn hold_doubted(held: &mut [(glam::Quat, f32)], aimer: &Aimer, draft: &Draft, local: &mut [Transform], dt: f32) {
    for (joint, doubted) in aimer.doubted(draft) {
        let (rotation, share) = &mut held[joint];
        *share = if doubted { 1.0 } else { *share * decay(dt, RETURNING) };
        *rotation = if *share > 1e-3 { local[joint].rotation.slerp(*rotation, *share) } else { local[joint].rotation };
        local[joint].rotation = *rotation;
    }
}
