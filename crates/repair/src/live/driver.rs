//! The live driver: each frame goes through every stage before the next frame comes.

use glam::{Quat, Vec3};
use posewright_core::{Cue, Frame, Landmark, ModelError, Skeleton, Transform};
use posewright_lift::Lifted;
use posewright_motion::smooth::decay;

use super::pose::LivePose;
use crate::aim::Aimer;
use crate::body::{BodyEstimator, Proportions};
use crate::confidence::LiveJudge;
use crate::confidence::breaks::LiveBreaks;
use crate::confidence::torso::TorsoTracker;
use crate::constrain::LiveConstraints;
use crate::feet::{FloorClamp, LiveFeet};
use crate::fill::assemble;
use crate::fill::motion::LiveFiller;
use crate::fill::nearest::Nearest;
use crate::marks::{Marks, Sensed};
use crate::sides::{Exchange, SideTracker};
use crate::smooth::LiveSmoother;
use crate::solve::{self, JointSet, Solver};
use crate::stage::Stage;
use crate::table::{ByLandmark, Draft};
use crate::world::Stance;
use crate::{Method, RepairError, RepairOptions};

/// The half-life, in seconds, with which a joint of a rig takes up its own twist again after a fault.
const RETURNING: f32 = 0.05;

/// Says how far a solved body is to be moved.
type Grounding<'a> = &'a mut dyn FnMut(&Stance, &Proportions) -> Vec3;

#[derive(Debug, Clone)]
enum FillMethod {
    Motion(Box<LiveFiller>),
    Nearest(Box<Nearest>),
}

/// What makes a pose of the points.
#[derive(Debug, Clone)]
enum Poser {
    Solver(Box<Solver>),
    /// For each joint of a rig, the rotation to start from, and how much of it is still held over from before a fault.
    Aimer(Box<Aimer>, Vec<(Quat, f32)>),
}

#[derive(Debug, Clone)]
pub(super) struct LiveDriver {
    pub dt: f32,
    frames_seen: u64,
    marks: Marks,
    sides: SideTracker,
    torso: TorsoTracker,
    breaks: Option<LiveBreaks>,
    sensed: Sensed,
    estimator: BodyEstimator,
    judge: LiveJudge,
    filler: FillMethod,
    smoother: LiveSmoother,
    constraints: LiveConstraints,
    poser: Poser,
    feet: LiveFeet,
    floor: FloorClamp,
    /// The latest frame that showed a body.
    last: Option<Draft>,
    pub pose: LivePose,
}

impl LiveDriver {
    /// For the poses of a `rig`, or with none for points, whose skeleton has these `joints`.
    pub fn new(
        rig: Option<&Skeleton>,
        joints: JointSet,
        frame_time: f64,
        options: &RepairOptions,
    ) -> Result<Self, RepairError> {
        options.check()?;
        if !(1e-4..=1e3).contains(&frame_time) {
            return Err(ModelError::FrameTime(frame_time).into());
        }
        let (dt, estimator) = (frame_time as f32, BodyEstimator::live(frame_time as f32));
        let skeleton = rig.cloned().map_or_else(|| solve::skeleton(joints, estimator.proportions()), Ok)?;
        Ok(Self {
            dt,
            frames_seen: 0,
            marks: options.marks(),
            sides: SideTracker::new(rig.is_some() || options.solve.may_stay_mirrored()),
            torso: TorsoTracker::default(),
            breaks: (options.strength > 0.0).then(LiveBreaks::default),
            sensed: Sensed::default(),
            estimator,
            judge: LiveJudge::new(options, dt),
            filler: match options.method {
                Method::Motion => FillMethod::Motion(Box::new(LiveFiller::new(options, dt))),
                Method::Nearest => {
                    FillMethod::Nearest(Box::new(Nearest::new(&options.nearest, options.library.clone())))
                }
            },
            smoother: LiveSmoother::new(dt, options.strength),
            constraints: LiveConstraints::default(),
            poser: match rig {
                Some(rig) => Poser::Aimer(
                    Box::new(Aimer::new(rig)),
                    rig.joints().iter().map(|it| (it.rest.rotation, 0.0)).collect(),
                ),
                None => Poser::Solver(Box::new(Solver::new(joints, dt))),
            },
            feet: LiveFeet::new(&skeleton, dt, options.strength),
            floor: FloorClamp::new(&skeleton, options.strength),
            last: None,
            pose: LivePose::new(skeleton.rest_local()),
        })
    }

    pub fn body(&self) -> &Proportions {
        self.estimator.proportions()
    }

    /// Gives `pose` the transforms and verdicts of the next `frame`, unless no body has been seen yet. The frame has
    /// been placed, and perhaps `lifted`.
    pub fn step(&mut self, frame: &Frame, lifted: Option<&Lifted>, mut ground: Option<Grounding>) {
        let (dt, time) = (self.dt, self.frames_seen as f64 * f64::from(self.dt));
        self.frames_seen += 1;
        self.sensed.add(frame);
        let (mut draft, mut is_new) = (self.marks.draft(frame, Exchange::default(), time), true);
        for stage in Stage::ORDER {
            let (body, local) = (self.estimator.proportions(), &mut self.pose.local);
            match stage {
                Stage::Place => {}
                Stage::Sides => {
                    let exchange = self.sides.step(frame, dt);
                    if exchange != Exchange::default() {
                        draft = self.marks.draft(frame, exchange, time);
                    }
                    draft.note_lifting(lifted);
                }
                Stage::Torso
                    if self.torso.step(&mut draft, dt)
                        && self.breaks.as_mut().is_none_or(|it| it.step(&mut draft, dt)) =>
                {
                    // Every frame counts while the body is measured: a wrong length would otherwise defend itself.
                    self.estimator.update(&draft);
                }
                Stage::Torso => {
                    let Some(last) = self.last else { return };
                    let cue =
                        |joint: Landmark| Some(if draft.seen.points.has(joint) { Cue::Torso } else { Cue::Missing });
                    (draft, is_new) = (Draft { overrides: ByLandmark::from_fn(cue), ..last }, false);
                }
                Stage::Judge | Stage::Fill | Stage::Smooth | Stage::Constrain if !is_new => {}
                Stage::Judge => self.judge.step(&mut draft, body, dt),
                Stage::Fill => {
                    let posture = match &mut self.filler {
                        FillMethod::Motion(filler) => filler.step(&draft, body),
                        FillMethod::Nearest(filler) => filler.step(&draft, dt),
                    };
                    assemble(&mut draft, &posture, body);
                }
                Stage::Smooth => self.smoother.step(&mut draft, body),
                Stage::Constrain => self.constraints.step(&mut draft, body, dt),
                Stage::Pose => match &mut self.poser {
                    Poser::Solver(solver) => solver.step(&mut draft, body, local),
                    Poser::Aimer(aimer, held) => {
                        hold_doubted(held, aimer, &draft, local, dt);
                        aimer.aim(local, &draft.points);
                    }
                },
                Stage::Ground => {
                    if let Some(ground) = &mut ground {
                        let shift = ground(&Stance::new(&solve::points(local), &draft, body), body);
                        local[Landmark::Hips.index()].translation += shift;
                    }
                }
                Stage::Plant => {
                    self.pose.contacts =
                        self.feet.step(local, &draft, body, |joints| self.marks.until_protected(joints, time));
                    if ground.is_some() || lifted.is_some() {
                        self.floor.clear(local, &draft);
                    }
                }
            }
        }
        self.pose.verdicts = ByLandmark::from_fn(|joint| draft.reported_verdict(joint, &self.sensed));
        self.pose.has_body = true;
        self.last = Some(draft);
    }
}

/// Points say nothing of a bone's twist, so a doubted joint starts from its last trusted rotation.
fn hold_doubted(held: &mut [(Quat, f32)], aimer: &Aimer, draft: &Draft, local: &mut [Transform], dt: f32) {
    for (joint, doubted) in aimer.doubted(draft) {
        let (rotation, share) = &mut held[joint];
        *share = if doubted { 1.0 } else { *share * decay(dt, RETURNING) };
        *rotation = if *share > 1e-3 { local[joint].rotation.slerp(*rotation, *share) } else { local[joint].rotation };
        local[joint].rotation = *rotation;
    }
}
