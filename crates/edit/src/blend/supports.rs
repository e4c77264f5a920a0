//! The points on which a skeleton stands, and their contacts in a form that can be blended.

use glam::Vec3;
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Skeleton, Transform};
use posewright_motion::contact::{self, Foot, Legs, Settings, Trust};
use posewright_motion::ik::{LimbChain, world_of};

use super::curves;

/// The ends of contacts that are within this many seconds of each other are matched, and meet at their weighted mean.
const MATCH_TIME: f64 = 0.2;
/// The tip of a limb that is not a humanoid's leg is a foot if it comes this near to the lowest one, in the same unit.
const FOOT_HEIGHT: f32 = 0.08;
/// The most joints that bend to place such a foot.
const LIMB_JOINTS: usize = 4;

/// The points on which a skeleton stands: a humanoid's left ankle and ball, then its right ones, then the `limbs`' tips.
#[derive(Debug, Clone)]
pub(super) struct Supports {
    pub legs: Option<Legs>,
    /// Any other limb that reaches the floor, such as a crawler's arm: its tip, then the joints that bend it, upwards.
    pub limbs: Vec<Vec<usize>>,
}

impl Supports {
    pub fn new(clips: &[Clip], body: usize, size: f32) -> Self {
        let (skeleton, legs) = (clips[0].skeleton(), Legs::new(clips[0].skeleton()));
        let lowest = |joint: usize| {
            let heights = clips[0].poses().map(|pose| world_of(skeleton, pose, joint).translation.y);
            heights.fold(f32::MAX, f32::min)
        };
        if legs.is_some() {
            let ankles = Limb::LEGS.into_iter().filter_map(|leg| skeleton.humanoid().get(leg.joints()[2]));
            let floor = ankles.map(lowest).fold(f32::MAX, f32::min);
            let arms = Limb::ARMS.into_iter().filter_map(|arm| LimbChain::new(skeleton, arm)).map(|arm| arm.joints());
            let arms = arms.filter(|&[.., wrist]| lowest(wrist) < floor + FOOT_HEIGHT * size);
            return Self { legs, limbs: arms.map(|[shoulder, elbow, wrist]| vec![wrist, elbow, shoulder]).collect() };
        }
        let mut children = vec![0; skeleton.joint_count()];
        skeleton.joints().iter().filter_map(|joint| joint.parent).for_each(|parent| children[parent] += 1);
        let tips = (0..children.len()).filter(|&joint| children[joint] == 0 && skeleton.carries(body, joint));
        let limb = |tip: usize| {
            let bending = skeleton.ancestors(tip).take_while(|&joint| children[joint] == 1 && joint != body);
            std::iter::once(tip).chain(bending.take(LIMB_JOINTS)).collect::<Vec<_>>()
        };
        let mut limbs: Vec<Vec<usize>> = tips.map(limb).filter(|limb| limb.len() > 2).collect();
        let floor = limbs.iter().map(|limb| lowest(limb[0])).fold(lowest(body) - FOOT_HEIGHT * size, f32::min);
        limbs.retain(|limb| lowest(limb[0]) < floor + FOOT_HEIGHT * size);
        Self { legs, limbs }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        4 * usize::from(self.legs.is_some()) + self.limbs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `places` with where the points are in the world.
    pub fn places(&self, skeleton: &Skeleton, local: &[Transform], places: &mut Vec<Vec3>) {
        places.clear();
        places.extend(self.legs.iter().flat_map(|legs| legs.points(local)).flatten());
        places.extend(self.limbs.iter().map(|limb| world_of(skeleton, local, limb[0]).translation));
    }

    /// When each point is planted in a clip.
    pub fn contacts(&self, clip: &Clip, size: f32) -> ContactDepths {
        let settings = Settings::new(clip.frame_time() as f32, size, 1.0);
        let most = (MATCH_TIME / clip.frame_time()).max(1.0) as f32;
        let found = self.legs.as_ref().map(|legs| legs.contacts(clip)).unwrap_or_default();
        let of_legs = (0..self.len() - self.limbs.len())
            .map(|point| depths(found.iter().map(|frame| frame[point / 2][point % 2]), most));
        let of_limbs = self.limbs.iter().map(|limb| {
            let tips: Vec<Vec3> =
                clip.poses().map(|pose| world_of(clip.skeleton(), pose, limb[0]).translation).collect();
            let as_feet: Vec<_> = tips.iter().map(|&tip| [Foot { points: [tip; 2], trust: Trust::Seen }; 2]).collect();
            // A hand is often still in the air.
            let is_down = |frame: usize| {
                let feet = self.legs.as_ref().map(|legs| legs.points(clip.pose(frame)));
                let ankles = feet.map(|[left, right]| left[0].y.min(right[0].y));
                ankles.is_none_or(|ankles| tips[frame].y < ankles + FOOT_HEIGHT * size)
            };
            let found = contact::contacts(&as_feet, &settings).into_iter().enumerate();
            depths(found.map(|(frame, found)| if is_down(frame) { found[0][0] } else { 0.0 }), most)
        });
        ContactDepths(of_legs.chain(of_limbs).collect())
    }
}

/// For each point and frame, the frames to the nearest end of a contact: positive inside one and negative outside.
/// The weighted mean of these changes sign at the weighted mean of matching ends.
#[derive(Debug, Clone)]
pub(super) struct ContactDepths(Vec<Vec<f32>>);

impl ContactDepths {
    /// The number of points.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn depth(&self, point: usize, frame: f64) -> f32 {
        curves::at(&self.0[point], frame)
    }

    /// From 0, free, to 1, planted.
    pub fn firmness(&self, point: usize, frame: f64) -> f32 {
        firmness(self.depth(point, frame))
    }
}

pub(super) fn firmness(depth: f32) -> f32 {
    smoothstep(-0.5, 0.5, depth)
}

/// `contacts` tells how firmly a point is planted from each frame to the next.
fn depths(contacts: impl Iterator<Item = f32>, most: f32) -> Vec<f32> {
    let until_next: Vec<bool> = contacts.map(|contact| contact > 0.5).collect();
    let count = until_next.len();
    let planted: Vec<bool> = (0..count).map(|frame| until_next[frame] || until_next[frame.saturating_sub(1)]).collect();
    let mut depths = Vec::with_capacity(count);
    for run in planted.chunk_by(|a, b| a == b) {
        let (is_first, is_last) = (depths.is_empty(), depths.len() + run.len() == count);
        depths.extend((0..run.len()).map(|index| {
            let since = if is_first { most } else { index as f32 + 0.5 };
            let until = if is_last { most } else { (run.len() - index) as f32 - 0.5 };
            since.min(until).min(most) * if run[0] { 1.0 } else { -1.0 }
        }));
    }
    depths
}
