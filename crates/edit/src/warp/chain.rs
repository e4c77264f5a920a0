//! The joints that turn to meet a reach key, and how each may.

use glam::{Quat, Vec3};
use posewright_core::{Landmark, Limb, Skeleton, Transform, rotation};
use posewright_motion::ik::{LimbChain, relative, world_of};
use posewright_motion::range;

use super::KeyEntry;
use super::poses::Poses;
use crate::EditError;

/// The bends, in radians, between which a knee or an elbow is kept. The least costs a limb 0.05% of its length.
pub(super) const BENDS: (f32, f32) = (0.06, range::HINGE.1);
/// The sine of the bend under which a limb's own plane is no guide to its hinge.
const CLEAR_BEND: f32 = 0.3;
/// How much harder a humanoid's trunk and collar bones are to turn than its limbs.
const TRUNK_STIFFNESS: f64 = 8.0;
/// A bone shorter than this, in metres, gives no leverage.
const NO_LENGTH: f32 = 1e-5;
/// The most joints that turn for one key. The solve's cost is their cube.
const MOST_LINKS: usize = 32;

/// How one joint moves. Its value is a vector in the parent's space, of which a hinge uses only the first number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum JointType {
    Turn,
    Slide,
    /// `axis` is the usual one, in the parent's space, and `limb` the joints above, at and below the hinge.
    Hinge {
        axis: Vec3,
        limb: [usize; 3],
    },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct IkLink {
    pub joint: usize,
    pub joint_type: JointType,
    pub stiffness: f64,
}

impl IkLink {
    pub fn width(&self) -> usize {
        if matches!(self.joint_type, JointType::Hinge { .. }) { 1 } else { 3 }
    }

    /// A hinge's axis in a `local` pose, in the parent's space, and its bend. Other joints have neither.
    pub fn hinge(&self, skeleton: &Skeleton, local: &[Transform]) -> (Vec3, f32) {
        let JointType::Hinge { axis, limb: [root, middle, end] } = self.joint_type else { return (Vec3::ZERO, 0.0) };
        let hinge = relative(skeleton, local, root, middle);
        let upper = (local[middle].rotation * hinge.rotation.conjugate() * hinge.translation).normalize_or_zero();
        let lower = (local[middle].rotation * relative(skeleton, local, middle, end).translation).normalize_or_zero();
        let plane = upper.cross(lower);
        let axis = (plane + axis * (CLEAR_BEND - plane.dot(axis)).max(0.0)).normalize_or(axis);
        (axis, rotation::signed_angle(upper, lower, axis))
    }

    /// The joint's `local` transform with `value` applied, given its [`Self::hinge`].
    pub fn moved(&self, local: Transform, value: Vec3, (axis, bend): (Vec3, f32)) -> Transform {
        let turn = match self.joint_type {
            JointType::Slide => return Transform::new(local.rotation, local.translation + value),
            JointType::Turn => rotation::exp(value),
            JointType::Hinge { .. } => {
                // Between keys the offset may ask for more than the joint has; it then eases to a stop at straight.
                let (least, wanted) = (BENDS.0.min(bend), (bend + value.x).min(BENDS.1.max(bend)));
                let eased = if least > 0.0 { least * (wanted.min(least) / least - 1.0).exp() } else { least };
                Quat::from_axis_angle(axis, if wanted >= least { wanted } else { eased } - bend)
            }
        };
        Transform::new((turn * local.rotation).normalize(), local.translation)
    }
}

/// What moves to place one joint.
#[derive(Debug, Clone)]
pub(super) struct IkChain {
    /// From the top down.
    pub links: Vec<IkLink>,
    /// The joint that is placed: the key's own, or the ankle for any joint of a foot, since a foot is not turned.
    pub end: usize,
    /// The joints from a root down to `end`.
    pub path: Vec<usize>,
    /// The arm or leg whose hinge is among the links.
    pub limb: Option<LimbChain>,
    /// The side of the leg, if the joint is in one.
    pub leg: Option<usize>,
}

impl IkChain {
    pub fn new(entry: KeyEntry, poses: &Poses, joint: usize, from: Option<usize>) -> Result<Self, EditError> {
        let skeleton = poses.skeleton;
        let name = |joint: usize| &skeleton.joints()[joint].name;
        if let Some(from) = from.filter(|&from| from == joint || !skeleton.carries(from, joint)) {
            let problem = format!("`{}` does not carry `{}`; give in `from` a joint above it", name(from), name(joint));
            return Err(entry.error(problem));
        }
        let mut limbs = Limb::ALL.into_iter().filter_map(|limb| Some((limb, LimbChain::new(skeleton, limb)?)));
        let limb = limbs.find(|(_, chain)| skeleton.ancestors(joint).any(|at| at == chain.joints()[0]));
        let leg = limb.as_ref().filter(|(limb, _)| limb.is_leg()).map(|(limb, _)| limb.side() as usize);
        let limb = limb.map(|(_, chain)| chain);
        if let Some((from, limb)) =
            from.zip(limb.as_ref()).filter(|(from, limb)| leg.is_some() && *from < limb.joints()[0])
        {
            let (from, thigh) = (name(from), name(limb.joints()[0]));
            return Err(entry.error(format!("a leg turns from `{thigh}` at most; move `{from}` with a key of its own")));
        }
        let ankle =
            limb.as_ref().map(|limb| limb.joints()[2]).filter(|&ankle| leg.is_some() && skeleton.carries(ankle, joint));
        let end = ankle.filter(|&ankle| from.is_none_or(|from| from < ankle)).unwrap_or(joint);

        let mut path: Vec<usize> = std::iter::once(end).chain(skeleton.ancestors(end)).collect();
        path.reverse();
        let hips = skeleton.humanoid().get(Landmark::Hips);
        let is_base = |joint: usize| {
            skeleton.joints()[joint].parent.is_none() || hips.is_some_and(|hips| skeleton.carries(joint, hips))
        };
        if from.is_none() && is_base(joint) {
            let links = vec![IkLink { joint, joint_type: JointType::Slide, stiffness: 1.0 }];
            return Ok(Self { links, end, path, limb: None, leg: None });
        }
        let place = |joint: usize| poses.world(0, joint).translation;
        let has_lever = |above: &usize| place(*above).distance(place(end)) > NO_LENGTH;
        let top = from.or(limb.as_ref().map(|limb| limb.joints()[0])).or_else(|| {
            let bones = |above: usize| skeleton.children(above).filter(|&at| !skeleton.joints()[at].is_end).count();
            let is_free = |&above: &usize| !is_base(above) && (hips.is_some() || bones(above) < 2);
            let levers = || skeleton.ancestors(end).filter(has_lever);
            levers().take_while(is_free).last().or_else(|| levers().next())
        });
        let mut links = Vec::new();
        for above in skeleton.ancestors(end).take_while(|&above| top.is_some_and(|top| above >= top)).filter(has_lever)
        {
            let (mut joint_type, mut stiffness) = (JointType::Turn, if hips.is_some() { TRUNK_STIFFNESS } else { 1.0 });
            if let Some(limb) = limb.as_ref().filter(|limb| above >= limb.joints()[0]) {
                let [root, middle, wrist] = limb.joints();
                if above == middle {
                    (joint_type, stiffness) = (hinge(poses, limb), 1.0);
                } else if above == root {
                    stiffness = 1.0;
                } else if above < wrist {
                    // Twist bones are not joints.
                    continue;
                }
            }
            links.push(IkLink { joint: above, joint_type, stiffness });
        }
        links.truncate(MOST_LINKS);
        links.reverse();
        if links.is_empty() {
            return Err(entry.error(format!("no bone above `{}` can move it; key a joint below it", name(joint))));
        }
        let limb = limb.filter(|limb| limb.joints()[..2].iter().all(|&at| links.iter().any(|link| link.joint == at)));
        Ok(Self { links, end, path, limb, leg })
    }

    /// The nearest place to `goal` that the end can get to, with the links and then the end at these `places`.
    pub fn within_reach(&self, places: &[Vec3], goal: Vec3) -> Vec3 {
        if self.links[0].joint_type == JointType::Slide {
            return goal;
        }
        let bones = || places.windows(2).map(|pair| pair[0].distance(pair[1]));
        let (length, longest) = (bones().sum::<f32>(), bones().fold(0.0, f32::max));
        let other = length - longest;
        let span = |bend: f32| (longest * longest + other * other + 2.0 * longest * other * bend.cos()).max(0.0).sqrt();
        let is_limb = self.links.len() == 2 && self.limb.is_some();
        let least = if is_limb { span(BENDS.1) } else { (longest - other).max(0.0) };
        let (now, way) = (places[places.len() - 1] - places[0], goal - places[0]);
        let distance = way.length().min(span(BENDS.0).max(now.length())).max(least.min(now.length()));
        places[0] + way.normalize_or(now.normalize_or_zero()) * distance
    }
}

/// Learns the hinge's axis by bending the limb a little more where it is most bent.
fn hinge(poses: &Poses, limb: &LimbChain) -> JointType {
    const TRIED_FRAMES: usize = 32;
    let (skeleton, joints) = (poses.skeleton, limb.joints());
    let openness = |&frame: &usize| {
        let [root, middle, end] = limb.places(skeleton, poses.frame(frame));
        (middle - root).normalize_or_zero().dot((end - middle).normalize_or_zero()).abs()
    };
    let tried = (0..poses.count()).step_by(poses.count().div_ceil(TRIED_FRAMES));
    let before = poses.frame(tried.min_by(|a, b| openness(a).total_cmp(&openness(b))).unwrap_or(0));
    let [root, end] = [joints[0], joints[2]].map(|joint| world_of(skeleton, before, joint).translation);
    let mut after = before.to_vec();
    limb.clone().place(skeleton, &mut after, end, 0.9 * root.distance(end));
    let axis = rotation::log(after[joints[1]].rotation * before[joints[1]].rotation.conjugate()).normalize_or(Vec3::X);
    JointType::Hinge { axis, limb: joints }
}
