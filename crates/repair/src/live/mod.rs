//! Repair of a stream, in which no frame depends on a later one.

mod clock;
mod mender;
mod recorded;

use posewright_core::{Frame, Landmark, ModelError, Note, Points, Skeleton, Transform, Verdict};

use crate::aim::Aimer;
use crate::body::carrier;
use crate::feet::LiveFeet;
use crate::solve::{self, Rig, Solver};
use crate::table::{ByLandmark, Draft, decay};
use crate::world::ground::LiveGround;
use crate::world::{LivePlacement, Placement, Stance};
use crate::{RepairError, RepairOptions, SolveOptions, body_frame};
use clock::Clock;
use mender::Mender;
pub(crate) use recorded::{even_steps, repair_clip, repair_points};

/// The half-life, in seconds, with which a joint of a rig takes up its own twist again after a fault.
const RETURNING: f32 = 0.05;
/// A stream that pauses for longer, in seconds, goes on from where it was: catching up would only add delay.
const LONGEST_PAUSE: f64 = 2.0;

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
/// Poses come from the first frame on. Bone lengths, the unit and the tilt settle over the first seconds and then freeze.
#[derive(Debug, Clone)]
pub struct LiveRepair {
    options: SolveOptions,
    frame_time: f32,
    clock: Clock,
    placement: LivePlacement,
    ground: LiveGround,
    /// From the sensor's numbers to the space of the latest pose.
    placed_by: Placement,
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
        let (mender, rig) = (
            Mender::new(dt, options.solve.may_stay_mirrored(), options),
            Rig { fingers: options.solve.fingers.unwrap_or(false) },
        );
        Ok(Self {
            feet: LiveFeet::new(&solve::skeleton(rig, mender.body())?, dt, options.strength),
            options: options.solve.clone(),
            frame_time: dt,
            clock: Clock::new(frame_time),
            placement: LivePlacement::new(dt, &options.solve),
            ground: LiveGround::default(),
            placed_by: Placement::IDENTITY,
            mender,
            solver: Solver::new(rig, dt),
            rig,
            pose: LivePose::new(vec![Transform::IDENTITY; rig.joint_count()]),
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
        self.clock.push(time, frame, LONGEST_PAUSE);
        while let Some(frame) = self.clock.pop() {
            self.step(&frame);
        }
        &self.pose
    }

    /// As [`Self::step`], learning the sensor's space from `guide`.
    fn step_guided(&mut self, frame: &Frame, guide: &Frame) -> &LivePose {
        let placement = self.placement.step(frame, guide);
        let (placed, pose) = (placement.apply(frame), &mut self.pose);
        let mut to_result = Transform::IDENTITY;
        match self.mender.step(&placed).copied() {
            Some(draft) => {
                let (body, space) = (self.mender.body(), self.placement.space());
                self.solver.step(&draft.points, body, &mut pose.local);
                if let Some(space) = space.filter(|_| !self.options.keep_space) {
                    let stance = Stance::new(&body_points(&pose.local), &draft, body);
                    to_result.translation =
                        self.ground.step(&stance, frame, space, body, self.frame_time, self.options.travel);
                    pose.local[0] = to_result * pose.local[0];
                }
                self.feet.step(&mut pose.local, &draft, body, |joints| self.mender.until_protected(joints));
                if let Some(space) = space.filter(|_| self.options.keep_space) {
                    to_result = space.to_sensor_axes();
                    pose.local[0] = to_result * pose.local[0];
                }
                (pose.verdicts, pose.has_body) = (draft.reported_verdicts(), true);
            }
            None => solve::stand(self.rig, self.mender.body(), &mut pose.local),
        }
        (pose.points, pose.seen) = (body_points(&pose.local), placed.points.map(|point| to_result.apply(point)));
        self.placed_by = placement.then(to_result);
        pose
    }

    /// The latest pose.
    pub fn pose(&self) -> &LivePose {
        &self.pose
    }

    /// The skeleton that the poses belong to, with the bone lengths measured so far.
    pub fn skeleton(&self) -> Result<Skeleton, RepairError> {
        Ok(solve::skeleton(self.rig, self.mender.body())?)
    }

    /// What has been guessed about the sensor's space so far.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = self.placement.space().map_or_else(Vec::new, |space| space.notes(&self.options));
        notes.extend(self.ground.notes(&self.options));
        notes
    }
}

/// Where the joints of a solved skeleton's pose are.
fn body_points(local: &[Transform]) -> Points {
    let (mut world, mut points) = (ByLandmark::all(Transform::IDENTITY), Points::MISSING);
    for (&joint, &local) in Landmark::BODY.iter().zip(local) {
        world[joint] = carrier(joint).map_or(local, |parent| world[parent] * local);
        points[joint] = world[joint].translation;
    }
    points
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
            mender: Mender::new(dt, true, options),
            aimer: Aimer::new(skeleton),
            feet: LiveFeet::new(skeleton, dt, options.strength),
            held: skeleton.joints().iter().map(|joint| (joint.rest.rotation, 0.0)).collect(),
            world: skeleton.rest_local(),
            pose: LivePose::new(skeleton.rest_local()),
        })
    }

    /// The latest pose.
    pub fn pose(&self) -> &LivePose {
        &self.pose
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
            self.feet.step(&mut pose.local, &draft, self.mender.body(), |joints| self.mender.until_protected(joints));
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
