//! What a blend can be asked to do, and how that is measured.

use glam::Vec3;
use posewright_core::{Clip, Landmark, rotation, stats};
use posewright_motion::ik::world_of;
use posewright_motion::smooth::blur_path;

use super::armature::Armature;
use super::{BlendError, Registration, curves};
use crate::EditError;
use crate::joints::find_joint;

/// A goal is met within these: metres for an adult, a share of the speed, and radians.
const PLACE_TOLERANCE: f32 = 0.02;
const SPEED_TOLERANCE: f32 = 0.03;
const TURN_TOLERANCE: f32 = 0.035;
/// The tolerance of any slower speed is that of this one, in an adult's metres a second.
const SLOWEST: f32 = 0.1;
/// The width, in seconds, of the blur that takes the sway of a gait out of its path.
const SWAY_TIME: f32 = 0.2;
/// A heading is the mean over this many seconds.
const HEADING_TIME: f64 = 0.2;

/// Something that a blend should do.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum BlendGoal {
    /// A joint comes to a place.
    Reach {
        /// Its name in the first clip, or its humanoid name.
        joint: String,
        /// In the first clip's world, in metres.
        position: Vec3,
        /// The moment, in seconds of the first clip. With none, it is when the joint is furthest from where it began.
        time: Option<f64>,
    },
    /// The mean speed along the path, in metres a second.
    Speed(f32),
    /// How far the body turns to its left from start to end, in radians.
    Turn(f32),
}

/// How near a blend came to a goal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BlendOutcome {
    /// What it does, in the form of the goal. A reach has its time in the blend.
    pub achieved: BlendGoal,
    /// How far that is from the goal, in the goal's unit.
    pub miss: f32,
    /// Whether it is within 2 cm for an adult's size, 3% or 2 degrees.
    pub met: bool,
}

/// A goal that fits the clips.
pub(super) struct Objective {
    goal: BlendGoal,
    /// For a reach, its joint and its knot.
    moment: (usize, f64),
    /// A speed or a turn is in x.
    wanted: Vec3,
    tolerance: f32,
}

impl Objective {
    pub fn new(goal: &BlendGoal, registration: &Registration) -> Result<Self, EditError> {
        let size = registration.rig.size;
        let refuse = |name, value: f32, range: &str| {
            BlendError::Setting { name, value: value.into(), range: range.into() }.into()
        };
        let (moment, wanted, tolerance) = match *goal {
            BlendGoal::Speed(speed) if !(speed.is_finite() && speed >= 0.0) => {
                return Err(refuse("the speed", speed, "a number from 0 up"));
            }
            BlendGoal::Turn(turn) if !turn.is_finite() => return Err(refuse("the turn", turn, "a number")),
            BlendGoal::Reach { position, .. } if !position.is_finite() => {
                return Err(refuse("a coordinate of the place to reach", position.element_sum(), "a number"));
            }
            BlendGoal::Speed(speed) => ((0, 0.0), Vec3::X * speed, SPEED_TOLERANCE * speed.max(SLOWEST * size)),
            BlendGoal::Turn(turn) => ((0, 0.0), Vec3::X * turn, TURN_TOLERANCE),
            BlendGoal::Reach { ref joint, position, time } => {
                (moment_of(registration, joint, time)?, position, PLACE_TOLERANCE * size)
            }
        };
        Ok(Self { goal: goal.clone(), moment, wanted, tolerance })
    }

    /// What a blend does, and for a reach when. `knots` tells where on the registration curve each frame lies.
    fn read(&self, rig: &Armature, clip: &Clip, knots: &[f64]) -> (Vec3, f64) {
        match self.goal {
            BlendGoal::Speed(_) => (Vec3::X * speed(rig, clip), 0.0),
            BlendGoal::Turn(_) => (Vec3::X * turn(rig, clip), 0.0),
            BlendGoal::Reach { .. } => {
                let (joint, knot) = self.moment;
                let before = knots.partition_point(|&at| at <= knot).saturating_sub(1);
                let share = knots.get(before + 1).map_or(0.0, |next| (knot - knots[before]) / (next - knots[before]));
                let (time, mut pose) = ((before as f64 + share) * clip.frame_time(), rig.skeleton.rest_local());
                clip.sample(time, &mut pose);
                (world_of(&rig.skeleton, &pose, joint).translation, time)
            }
        }
    }

    /// How far a blend is from the goal, in tolerances.
    pub fn error(&self, rig: &Armature, clip: &Clip, knots: &[f64]) -> [f64; 3] {
        ((self.read(rig, clip, knots).0.as_dvec3() - self.wanted.as_dvec3()) / f64::from(self.tolerance)).to_array()
    }

    pub fn outcome(&self, rig: &Armature, clip: &Clip, knots: &[f64]) -> BlendOutcome {
        let (value, time) = self.read(rig, clip, knots);
        let achieved = match &self.goal {
            BlendGoal::Speed(_) => BlendGoal::Speed(value.x),
            BlendGoal::Turn(_) => BlendGoal::Turn(value.x),
            BlendGoal::Reach { joint, .. } => {
                BlendGoal::Reach { joint: joint.clone(), position: value, time: Some(time) }
            }
        };
        let miss = value.as_dvec3().distance(self.wanted.as_dvec3()) as f32;
        BlendOutcome { achieved, miss, met: miss <= self.tolerance }
    }
}

fn moment_of(registration: &Registration, name: &str, time: Option<f64>) -> Result<(usize, f64), EditError> {
    let skeleton = &registration.rig.skeleton;
    let joint = find_joint(skeleton, name)?;
    if let Some(value) = time {
        let span = &registration.spans()[0];
        let range = format!("from {:.3} to {:.3} s, where the first clip matches the others", span.start, span.end);
        let knot = registration.knot_at(0, value);
        return Ok((joint, knot.ok_or(BlendError::Setting { name: "the time of the reach", value, range })?));
    }
    let mut away = vec![0.0; registration.last_knot() + 1];
    for (source, alignment) in registration.sources.iter().zip(&registration.alignments) {
        let place = |frame: f32| {
            world_of(skeleton, source.clip.pose((frame.round() as usize).min(source.last())), joint).translation
        };
        let start = place(alignment.frames[0]);
        away.iter_mut().zip(&alignment.frames).for_each(|(away, &frame)| *away += place(frame).distance(start));
    }
    Ok((joint, (0..away.len()).max_by(|&a, &b| away[a].total_cmp(&away[b])).unwrap_or(0) as f64))
}

fn speed(rig: &Armature, clip: &Clip) -> f32 {
    let path: Vec<Vec3> = clip.poses().map(|pose| rig.place(pose).with_y(0.0)).collect();
    let path = blur_path(&path, SWAY_TIME / clip.frame_time() as f32);
    let length: f32 = path.windows(2).map(|step| step[0].distance(step[1])).sum();
    length / clip.duration().max(clip.frame_time()) as f32
}

/// The hips and the shoulders swing against each other in a gait, so the mean of their turns is steadier than either.
fn turn(rig: &Armature, clip: &Clip) -> f32 {
    let chest = [Landmark::UpperChest, Landmark::Chest].into_iter().find_map(|part| rig.skeleton.humanoid().get(part));
    let window = (curves::frames(HEADING_TIME, clip.frame_time())).clamp(1, clip.frame_count().div_ceil(4));
    let turns = std::iter::once(rig.body).chain(chest).filter_map(|joint| {
        let facing = |pose| world_of(&rig.skeleton, pose, joint).rotation;
        let start = facing(clip.pose(0)).conjugate();
        let turned = curves::unwrapped(clip.poses().map(|pose| rotation::twist_angle(facing(pose) * start, Vec3::Y)));
        Some(stats::mean(turned.iter().rev().take(window).copied())? - stats::mean(turned[..window].iter().copied())?)
    });
    stats::mean(turns).unwrap_or(0.0)
}
