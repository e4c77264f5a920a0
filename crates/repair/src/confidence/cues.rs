//! The evidence against a limb's joints in one frame: the paper's cues, bone length and the sensor's flag.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Cue, Landmark, Limb, Points};
use posewright_motion::collision::Trunk;
use posewright_motion::range;
use posewright_motion::smooth::decay;

use super::visibility::{GUESSED, LegView};
use crate::body::Proportions;
use crate::table::{Draft, moving_joints};

/// Even exact capture accelerates hard: steps under this, in metres per frame at 30 Hz, are never remarkable.
const ORDINARY_STEP: f32 = 0.035;
/// Bone lengths are never taken as more exact than this share of themselves.
const LENGTH_TOLERANCE: f32 = 0.04;

/// A sensor that is tracking never reports a joint as still as this, in metres a frame, on a body that moves.
const FROZEN_STEP: f32 = 0.001;
/// Hips that rise or fall faster than this, in metres a second, are jumping.
const JUMP_SPEED: f32 = 1.2;

/// Evidence under these is what sound motion gives too. The units are those of [`JointCues`].
const SOUND_STEP: f32 = 1.2;
const SOUND_LENGTH: f32 = 2.0;
const SOUND_LIMIT: f32 = 0.1;
const SOUND_COLLISION: f32 = 0.1;
const SOUND_FLAG: f32 = 0.3;

/// The evidence against one joint. Zero is none.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct JointCues {
    pub seen: bool,
    /// How far it landed from where its motion was taking it, in multiples of what is usual for it.
    pub step: f32,
    /// How far its bone is turned past what a body allows, in radians.
    pub limit: f32,
    /// How deep it lies in the trunk: 1 at the centre.
    pub collision: f32,
    /// How wrong its bone's length is, in the sensor's usual deviations.
    pub length: f32,
    /// One less the sensor's own confidence.
    pub flag: f32,
    /// Whether it is just where it was, though its limb's root has moved.
    pub frozen: bool,
    /// Whether the sensor has long doubted it and both ankles: the legs are off the picture, and it is guessing.
    pub out_of_view: bool,
    /// Whether it is a leg's, of the right length, and keeps up with a body that jumps: a stiff leg or a sudden stop
    /// is then no fault.
    pub jumping: bool,
}

pub(crate) type LimbCues = [JointCues; 3];

impl JointCues {
    /// Whether anything at all speaks against the joint.
    pub fn is_amiss(&self) -> bool {
        let moves_oddly = self.step > SOUND_STEP || self.length > SOUND_LENGTH || self.frozen;
        let lies_oddly = self.limit > SOUND_LIMIT || self.collision > SOUND_COLLISION;
        moves_oddly || lies_oddly || self.flag > SOUND_FLAG || self.out_of_view
    }

    /// The cue to name when this joint is replaced. In the middle of a fault no cue may stand out, and then it is the
    /// jump at its start that counts, or the doubt about its parent.
    pub fn strongest(&self, parent_doubted: bool) -> Cue {
        let strengths = [
            (Cue::Continuity, (self.step / 3.0).max(0.9)),
            (Cue::Frozen, if self.frozen { f32::INFINITY } else { 0.0 }),
            (Cue::SensorFlag, if self.out_of_view { 2.0 } else { 0.0 }),
            (Cue::Hierarchy, if parent_doubted { 1.2 } else { 0.0 }),
            (Cue::RotationLimit, self.limit / 0.15),
            (Cue::Collision, self.collision / 0.2),
            (Cue::BoneLength, self.length / 3.0),
            (Cue::SensorFlag, (self.flag / 0.4).min(1.1)),
        ];
        strengths.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Cue::Continuity, |(cue, _)| cue)
    }
}

/// One joint's recent motion, relative to its limb's root.
#[derive(Debug, Clone, Copy, Default)]
struct JointHistory {
    last: Option<Vec3>,
    velocity: Vec3,
    /// Frames since `last`.
    unseen: f32,
    /// The running size of its ordinary steps, in metres.
    usual_step: f32,
}

impl JointHistory {
    /// The surprise of the next sighting, in multiples of the usual.
    fn step(&mut self, now: Vec3, floor: f32, dt: f32) -> f32 {
        self.unseen += 1.0;
        if !now.is_finite() {
            return 0.0;
        }
        let Some(last) = self.last.replace(now) else { return 0.0 };
        let frames = std::mem::take(&mut self.unseen);
        // Stopping is as expected as going on, or the frame after a jump would count as another.
        let miss = (now - last - self.velocity * frames.min(3.0)).length().min((now - last).length());
        let scale = (floor + 1.5 * self.usual_step + 0.25 * self.velocity.length()) * frames;
        self.usual_step += (miss.min(scale) / frames - self.usual_step) * (1.0 - decay(dt, 0.5));
        self.velocity = if miss > 2.0 * scale { self.velocity * 0.5 } else { (now - last) / frames };
        miss / scale
    }
}

/// Reads the cues of frame after frame.
#[derive(Debug, Clone, Default)]
pub(crate) struct CueReader {
    histories: [[JointHistory; 3]; 4],
    last: Points,
    view: LegView,
    /// The hips' recent fastest rise or fall, in metres a second.
    bound: f32,
}

impl CueReader {
    /// The cues for each limb of `draft`, whose torso has been mended.
    pub fn step(&mut self, draft: &Draft, body: &Proportions, dt: f32) -> [LimbCues; 4] {
        let points = &draft.points;
        let (trunk, last) = (Trunk::of(points), std::mem::replace(&mut self.last, *points));
        let floor = ORDINARY_STEP * body.size * (dt * 30.0).max(0.5);
        let legs_lost = self.view.step(draft, dt);
        let fall = (last.middle(Landmark::LeftUpperLeg).y - points.middle(Landmark::LeftUpperLeg).y) / dt;
        self.bound = (self.bound * decay(dt, 0.6)).max(fall.abs());
        Limb::ALL.map(|limb| {
            let mut cues = LimbCues::default();
            let root_step = points[limb.joints()[0]].distance(last[limb.joints()[0]]);
            let limits = limit_excess(points, limb, trunk.base(limb));
            for (bone, (_, from, to)) in moving_joints(limb).enumerate() {
                let track = &mut self.histories[limb as usize][bone];
                let step = track.step(points[to] - points[limb.joints()[0]], floor, dt);
                if !points.has(to) {
                    continue;
                }
                let keeps_up = points[to].distance(last[to]) < 1.3 * self.bound * dt;
                let tolerance = body.spread[to].hypot(LENGTH_TOLERANCE * body.length(to));
                let length = (points[to].distance(points[from]) - body.length(to)).abs() / tolerance;
                cues[bone] = JointCues {
                    seen: true,
                    step,
                    limit: limits[bone],
                    collision: if limb.is_leg() && bone == 0 { 0.0 } else { trunk.depth(points[to]) },
                    length: if length.is_finite() { length } else { 0.0 },
                    flag: smoothstep(0.9, 0.0, draft.seen.confidence(to)),
                    out_of_view: limb.is_leg() && legs_lost && draft.seen.confidence(to) < GUESSED,
                    jumping: limb.is_leg()
                        && self.bound > JUMP_SPEED * body.size.sqrt()
                        && length < SOUND_LENGTH
                        && keeps_up,
                    frozen: points[to].distance(last[to]) < (0.1 * root_step).min(FROZEN_STEP),
                };
            }
            cues
        })
    }
}

fn limit_excess(points: &Points, limb: Limb, base: Quat) -> [f32; 3] {
    let [root, middle, end, tip] = limb.joints().map(|joint| points[joint]);
    let foot = if limb.is_leg() { tip - end } else { Vec3::NAN };
    range::limit_excess(limb, base, [middle - root, end - middle, foot])
}
