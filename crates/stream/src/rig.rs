//! Gives named bones a skeleton.

use posewright::{Error, Landmark, LiveRepair, Note, Points, Quat, RepairOptions, Skeleton, Transform, Vec3};
use posewright_core::{Joint, humanoid};

use crate::bones::{about_face, in_axes};

/// A bone that is further than this from its parent, in metres, is a damaged number.
pub(crate) const FARTHEST: f32 = 1e4;
/// A bone that is shorter than this, in metres, was sent without its offset.
const NO_LENGTH: f32 = 1e-4;
/// A limb whose bone is this share longer or shorter for this many frames in a row is another avatar's.
const OTHER_AVATAR: (f32, u32) = (0.15, 30);
/// The heights above the sole of the toes' joint and of the ankle, as shares of the hips' height.
const SOLE_DEPTHS: [f32; 2] = [0.025, 0.085];
/// In a T-pose a limb's cosine with its axis is above this.
const ALONG_AXIS: f32 = 0.5;

/// Some of the landmarks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct BoneSet(u128);

impl BoneSet {
    pub fn has(self, bone: Landmark) -> bool {
        self.0 >> bone.index() & 1 == 1
    }

    pub fn add(&mut self, bone: Landmark) {
        self.0 |= 1 << bone.index();
    }
}

/// A pose as humanoid bones by name, each local to its parent, in metres with Y up.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Bones {
    /// Where the avatar's origin is.
    pub(crate) root: Transform,
    bones: Vec<(Landmark, Quat, Option<Vec3>)>,
}

impl Bones {
    /// The rotation of `bone`, and its offset if that was given. The hips' offset is their place.
    pub fn get(&self, bone: Landmark) -> Option<(Quat, Option<Vec3>)> {
        self.bones.iter().find(|own| own.0 == bone).map(|&(_, rotation, offset)| (rotation, offset))
    }

    pub(crate) fn set(&mut self, bone: Landmark, rotation: Quat, offset: Option<Vec3>) {
        match self.bones.iter_mut().find(|own| own.0 == bone) {
            Some(own) => *own = (bone, rotation, offset.or(own.2)),
            None => self.bones.push((bone, rotation, offset)),
        }
    }

    /// Takes over the bones that `newer` has, and keeps the others.
    pub(crate) fn update(&mut self, newer: &Self) {
        newer.bones.iter().for_each(|&(bone, rotation, offset)| self.set(bone, rotation, offset));
    }

    pub(crate) fn present(&self) -> BoneSet {
        let mut set = BoneSet::default();
        self.bones.iter().for_each(|own| set.add(own.0));
        set
    }

    /// Some senders give every offset as zero.
    fn has_offsets(&self) -> bool {
        self.bones.iter().any(|own| own.0 != Landmark::Hips && own.2.is_some_and(|offset| offset.length() > NO_LENGTH))
    }
}

/// The skeleton that a sender's bones are put on, in its latest pose.
#[derive(Debug)]
pub(crate) struct SenderSkeleton {
    pub skeleton: Skeleton,
    pub local: Vec<Transform>,
    /// The bones that the sender gives.
    pub given: BoneSet,
    /// What is odd about them.
    pub note: Option<Note>,
    /// Whether the skeleton is the sender's own avatar, and not made from the bones.
    is_avatar: bool,
    /// From the bones' axes to the skeleton's, and the rest pose in the world of the hips' parent.
    axes: Quat,
    above_hips: Transform,
    frames_unlike: u32,
}

impl SenderSkeleton {
    pub fn of_avatar(skeleton: &Skeleton) -> Self {
        let parent = skeleton.humanoid().get(Landmark::Hips).and_then(|hips| skeleton.joints()[hips].parent);
        let above_hips = parent.map_or(Transform::IDENTITY, |parent| skeleton.rest_world()[parent]);
        Self { is_avatar: true, axes: about_face(skeleton), above_hips, ..Self::new(skeleton.clone(), None) }
    }

    /// Poses the rig in `slot`. It is made anew if there is none, or the bones are no longer those it was made for.
    pub fn pose<'a>(slot: &'a mut Option<Self>, bones: &Bones) -> Result<&'a Self, Error> {
        let rig = match slot.take().and_then(|mut rig| rig.suits(bones).then_some(rig)) {
            Some(rig) => slot.insert(rig),
            None => slot.insert(Self::of_bones(bones)?),
        };
        rig.given = bones.present();
        let has_offsets = !rig.is_avatar && bones.has_offsets();
        for (bone, joint) in rig.skeleton.humanoid().iter() {
            let rest = rig.skeleton.joints()[joint].rest;
            let Some((rotation, offset)) = bones.get(bone) else { continue };
            let mut local = in_axes(rig.axes, Transform::new(rotation, offset.unwrap_or_default()));
            let is_placed =
                if bone == Landmark::Hips { offset != Some(Vec3::ZERO) || has_offsets } else { has_offsets };
            if !(is_placed && offset.is_some()) {
                local.translation = rest.translation;
            }
            if bone == Landmark::Hips {
                local = rig.above_hips.inverse() * in_axes(rig.axes, bones.root) * rig.above_hips * local;
            }
            rig.local[joint] = Transform::new(local.rotation.normalize(), local.translation);
        }
        Ok(rig)
    }

    fn new(skeleton: Skeleton, note: Option<Note>) -> Self {
        let (local, given, above_hips) = (skeleton.rest_local(), BoneSet::default(), Transform::IDENTITY);
        Self { skeleton, local, given, note, is_avatar: false, axes: Quat::IDENTITY, above_hips, frames_unlike: 0 }
    }

    fn suits(&mut self, bones: &Bones) -> bool {
        let differs = |&bone: &Landmark| {
            let own = self.skeleton.joints()[self.skeleton.humanoid().get(bone)?].rest.translation.length();
            let length = bones.get(bone)?.1?.length();
            Some(bone != Landmark::Hips && length > NO_LENGTH && (length - own).abs() > OTHER_AVATAR.0 * own)
        };
        let is_unlike = humanoid::REQUIRED.iter().filter_map(differs).any(|differs| differs);
        self.frames_unlike = if is_unlike { self.frames_unlike.saturating_add(1) } else { 0 };
        self.is_avatar || (self.given == bones.present() && self.frames_unlike < OTHER_AVATAR.1)
    }

    /// A skeleton of the bones that are given. An average body supplies what a humanoid needs and the sender leaves out.
    fn of_bones(bones: &Bones) -> Result<Self, Error> {
        let (given, has_offsets, average) = (bones.present(), bones.has_offsets(), average_body()?);
        let is_whole = has_offsets && humanoid::REQUIRED.iter().all(|&bone| given.has(bone));
        let is_kept = |bone: &Landmark| given.has(*bone) || (!is_whole && Landmark::BODY.contains(bone));
        let mut kept: Vec<Landmark> = Landmark::ALL.iter().copied().filter(is_kept).collect();
        kept.sort_by_key(|bone| bone.ancestors().count());
        let joint = |&bone: &Landmark| {
            let parent = bone.ancestors().find_map(|above| kept.iter().position(|&own| own == above));
            let own = bones.get(bone).and_then(|(_, offset)| offset).filter(|_| has_offsets);
            let offset = parent.map(|parent| own.unwrap_or(average[bone] - average[kept[parent]]));
            Joint::new(bone.name(), parent, Transform::from_translation(offset.unwrap_or_default()))
        };
        let mut joints: Vec<Joint> = kept.iter().map(joint).collect();
        let map = kept.iter().copied().zip(0..).collect();
        let build = |joints: &[Joint]| Skeleton::new(joints.to_vec()).map(|skeleton| skeleton.with_humanoid(&map));

        let mut note = None;
        if !rests_in_a_t(&build(&joints)?) {
            // The bones have axes of their own, so only a pose shows a body. The first stands for the rest pose.
            for (joint, &bone) in joints.iter_mut().zip(&kept) {
                joint.rest.rotation = bones.get(bone).map_or(Quat::IDENTITY, |(rotation, _)| rotation);
            }
            let heading = humanoid::rest_heading(&build(&joints)?);
            joints[0].rest.rotation = (heading.conjugate() * joints[0].rest.rotation).normalize();
            let text = "the sender's bones have axes of their own, so its first pose is taken to be its rest pose";
            note = Some(Note::guess(text, posewright::Setting::FromAvatar));
        }
        let hanging = build(&joints)?;
        let points = hanging.points(&hanging.rest_world());
        let (lowest, depth) = match points.get(Landmark::LeftToes) {
            Some(toes) => (toes, SOLE_DEPTHS[0]),
            None => (points[Landmark::LeftFoot], SOLE_DEPTHS[1]),
        };
        joints[0].rest.translation.y = -lowest.y / (1.0 - depth);
        Ok(Self::new(build(&joints)?, note))
    }
}

fn rests_in_a_t(skeleton: &Skeleton) -> bool {
    use Landmark::*;
    let points = skeleton.points(&skeleton.rest_world());
    [(LeftUpperArm, LeftHand, Vec3::X), (RightUpperArm, RightHand, Vec3::NEG_X), (LeftUpperLeg, LeftFoot, Vec3::NEG_Y)]
        .into_iter()
        .all(|(root, end, axis)| (points[end] - points[root]).normalize_or_zero().dot(axis) > ALONG_AXIS)
}

/// Every humanoid bone of the body that repair starts from, in a T-pose.
fn average_body() -> Result<Points, Error> {
    use Landmark::*;
    let mut options = RepairOptions::default();
    options.solve.fingers = Some(true);
    let skeleton = LiveRepair::new(1.0 / 30.0, &options)?.skeleton()?;
    let mut points = skeleton.points(&skeleton.rest_world());
    points[UpperChest] = points[Chest].midpoint(points[Neck]);
    for (bone, offset) in [(Jaw, [0.0, -0.01, 0.03]), (LeftEye, [0.03, 0.06, 0.07]), (RightEye, [-0.03, 0.06, 0.07])] {
        points[bone] = points[Head] + Vec3::from(offset);
    }
    Ok(points)
}
