//! What a performance does: when it stands on each foot, flies, travels and is upright.

use std::ops::Range;

use glam::{FloatExt, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Landmark, Limb};
use posewright_motion::contact::{self, Legs};
use posewright_motion::flight::{self, Ends};
use posewright_motion::ik::{LimbChain, pelvis};
use posewright_motion::smooth::running_sum;

use super::signal::Filters;
use crate::EditError;

/// Both feet are this far up in a flight, in leg lengths.
const FLIGHT_CLEARANCE: f32 = 0.012;
/// A foot this far up, in leg lengths, is stepping and not shuffling.
const LIFTED: f32 = 0.02;
/// The hips fall with at least this share of gravity in a flight. A sensor's smoothing flattens a short one.
const FLIGHT_FALL: f32 = 0.35;
/// Between these heights of the unit trunk's top, a body goes from lying or bent double to upright.
const UPRIGHT: (f32, f32) = (0.3, 0.75);
/// Between these heights over the lower ankle, in leg lengths, a hand or a knee stops being a support.
const SUPPORT: (f32, f32) = (0.08, 0.25);
/// The seconds over which the changes fade for a body that leaves its feet.
const FADE_TIME: f32 = 0.4;
/// Between these speeds, in leg lengths a second, a body goes from acting on the spot to travelling.
const TRAVEL: (f32, f32) = (0.3, 1.0);
/// The seconds to either side over which that speed is taken.
const TRAVEL_TIME: f32 = 0.5;

/// A clip and what it does. Every curve has one value for each frame, and places are in the world.
pub(super) struct Analysis<'a> {
    pub clip: &'a Clip,
    pub filters: Filters,
    /// A thigh and a shin together, in metres.
    pub leg: f32,
    /// The lowest joint that carries the whole body.
    pub pelvis: usize,
    /// In the order of [`Limb::ALL`].
    pub chains: [LimbChain; 4],
    pub legs: Legs,
    /// The root, hinge and end of each of those limbs.
    pub limbs: Vec<[[Vec3; 3]; 4]>,
    /// Midway between the hip joints.
    pub hips: Vec<Vec3>,
    /// Midway between the shoulders.
    pub shoulders: Vec<Vec3>,
    /// The left foot and the right.
    pub feet: [Footfalls; 2],
    /// From each take-off to its landing, both included.
    pub flights: Vec<Range<usize>>,
    /// 1 for a body on its feet, and 0 for one that lies, kneels or is on its hands, as no recorded child does.
    pub upright: Vec<f32>,
    /// 0 on the spot and 1 on the way.
    pub travelling: Vec<f32>,
}

/// One foot's steps.
pub(super) struct Footfalls {
    /// The frames in which it is planted.
    pub stances: Vec<Range<usize>>,
    /// The metres that its stiller end has covered so far while clear of the floor.
    pub stride: Vec<f32>,
    /// Metres over the line from where it last stood to where it next does.
    pub clearance: Vec<f32>,
}

impl<'a> Analysis<'a> {
    pub fn of(clip: &'a Clip) -> Result<Self, EditError> {
        let (skeleton, filters) = (clip.skeleton(), Filters { frame_time: clip.frame_time() as f32 });
        let found = Limb::ALL.map(|limb| LimbChain::new(skeleton, limb));
        let lacking = || {
            let broken = Limb::ALL.iter().zip(&found).filter(|(_, chain)| chain.is_none());
            let missing = skeleton.humanoid().missing();
            let ends = broken.map(|(limb, _)| limb.joints()[2]).collect();
            EditError::SourceNotHumanoid(if missing.is_empty() { ends } else { missing })
        };
        let (Some(_), Some(legs), [Some(a), Some(b), Some(c), Some(d)]) =
            (skeleton.humanoid().get(Landmark::Hips), Legs::new(skeleton), found.clone())
        else {
            return Err(lacking());
        };
        let chains = [a, b, c, d];
        let roots = chains.each_ref().map(|chain| chain.joints()[0]);
        let pelvis = pelvis(skeleton, &roots).ok_or(EditError::SourceNotHumanoid(vec![Landmark::Hips]))?;

        let limbs: Vec<_> =
            clip.poses().map(|pose| chains.each_ref().map(|limb| limb.places(skeleton, pose))).collect();
        let leg = legs.chain(0).length(skeleton, clip.pose(0)).max(1e-4);
        let between = |pair: [Limb; 2]| -> Vec<Vec3> {
            limbs.iter().map(|at| at[pair[0] as usize][0].midpoint(at[pair[1] as usize][0])).collect()
        };
        let (hips, shoulders) = (between(Limb::LEGS), between(Limb::ARMS));

        let soles: Vec<_> = clip.poses().map(|pose| legs.points(pose)).collect();
        let contacts = legs.contacts(clip);
        let feet = [0, 1].map(|side| {
            let points: Vec<_> = soles.iter().map(|feet| feet[side]).collect();
            Footfalls::of(&points, contact::stances(&contacts, side), leg)
        });
        let is_clear = |frame: usize| feet.iter().all(|foot| foot.clearance[frame] > FLIGHT_CLEARANCE * leg);
        let flights = flight::find(&hips, filters.frame_time, &is_clear, Ends::OnTheFloor, FLIGHT_FALL..f32::INFINITY);
        let flights = flights.into_iter().map(|flight| flight.frames).collect();

        let off_its_feet = |frame: usize| {
            let [left_arm, right_arm, left_leg, right_leg] = limbs[frame];
            let lowest = [left_arm[2], right_arm[2], left_leg[1], right_leg[1]].map(|place| place.y);
            let height = lowest.into_iter().fold(f32::INFINITY, f32::min) - left_leg[2].y.min(right_leg[2].y);
            let trunk = (shoulders[frame] - hips[frame]).normalize_or_zero();
            1.0 - smoothstep(UPRIGHT.0, UPRIGHT.1, trunk.y) * smoothstep(SUPPORT.0, SUPPORT.1, height / leg)
        };
        let down = filters.cover(&(0..hips.len()).map(off_its_feet).collect::<Vec<_>>(), FADE_TIME);
        let upright = down.into_iter().map(|down| 1.0 - down).collect();
        let velocity = |frame: usize| {
            let next = (frame + 1).min(hips.len() - 1);
            (hips[next] - hips[next.saturating_sub(1)]).with_y(0.0) / (filters.frame_time * leg)
        };
        let velocities = filters.blur((0..hips.len()).map(velocity).collect(), TRAVEL_TIME);
        let travelling = velocities.iter().map(|velocity| smoothstep(TRAVEL.0, TRAVEL.1, velocity.length())).collect();
        Ok(Self {
            clip,
            filters,
            leg,
            pelvis,
            chains,
            legs,
            limbs,
            hips,
            shoulders,
            feet,
            flights,
            upright,
            travelling,
        })
    }

    /// The number of frames.
    pub fn count(&self) -> usize {
        self.hips.len()
    }

    /// The root, hinge and end of a limb.
    pub fn limb(&self, frame: usize, limb: Limb) -> [Vec3; 3] {
        self.limbs[frame][limb as usize]
    }

    /// The level direction from the right shoulder to the left.
    pub fn left(&self, frame: usize) -> Vec3 {
        (self.limb(frame, Limb::LeftArm)[0] - self.limb(frame, Limb::RightArm)[0]).with_y(0.0).normalize_or(Vec3::X)
    }
}

impl Footfalls {
    /// From the ankle and the ball in each frame.
    fn of(points: &[[Vec3; 2]], stances: Vec<Range<usize>>, leg: f32) -> Self {
        let mut moved = vec![0.0; points.len()];
        for (frame, pair) in points.windows(2).enumerate() {
            moved[frame + 1] = pair[0][0].distance(pair[1][0]).min(pair[0][1].distance(pair[1][1]));
        }
        stances.iter().for_each(|stance| moved[stance.start + 1..stance.end].fill(0.0));
        let travel = running_sum(0.0, moved[1..].iter().copied());

        let lowest = [0, 1].map(|point| points.iter().map(|at| at[point].y).fold(f32::INFINITY, f32::min));
        let clearance = |frame: usize| {
            let next = stances.partition_point(|stance| stance.end <= frame);
            let after = stances.get(next).map(|stance| stance.start.max(frame));
            let before = next.checked_sub(1).map(|last| stances[last].end - 1);
            let [ankle, ball] = [0, 1].map(|point| {
                let height = |frame: usize| points[frame][point].y;
                let floor = match (before, after) {
                    (Some(from), Some(to)) if to > frame => {
                        height(from).lerp(height(to), progress(&travel, from..to, frame))
                    }
                    (_, Some(only)) | (Some(only), None) => height(only),
                    (None, None) => lowest[point],
                };
                height(frame) - floor
            });
            ankle.min(ball).max(0.0)
        };
        let clearance: Vec<f32> = (0..points.len()).map(clearance).collect();
        let lifted = |frame: usize| clearance[frame].min(clearance[frame - 1]) / leg;
        let stride =
            running_sum(0.0, (1..points.len()).map(|frame| moved[frame] * smoothstep(0.0, LIFTED, lifted(frame))));
        Self { stances, stride, clearance }
    }
}

/// How much of the way from frame `swing.start` to frame `swing.end` is `covered` at `frame`, from 0 to 1.
pub(super) fn progress(covered: &[f32], swing: Range<usize>, frame: usize) -> f32 {
    let (from, to) = (covered[swing.start], covered[swing.end]);
    (covered[frame] - from) / (to - from).max(1e-9)
}
