//! Gives named bones a skeleton.

use posewright::{
    Error, Landmark, LiveRepair, Note, Points, Quat, Remedy, RepairOptions, Setting, Skeleton, Transform, Vec3,
};
use posewright_core::{Joint, Limb, ModelError, humanoid, rotation};

use crate::bones::{about_face, in_axes};

/// A bone that is further than this from its parent, in metres, is a damaged number.
pub(crate) const FARTHEST: f32 = 1e4;
/// A bone that is shorter than this, in metres, was sent without its offset.
const NO_LENGTH: f32 = 1e-4;
/// A limb whose bone is this share longer or shorter for this many frames in a row is another avatar's.
const OTHER_AVATAR: (f32, u32) = (0.15, 30);
/// The heights above the sole of the toes' joint and of the ankle, as shares of the hips' height.
const SOLE_DEPTHS: [f32; 2] = [0.025, 0.085];
/// A bone that rests turned by more than this, in radians, shows whether rotations are raw or normalised.
const OWN_AXES: f32 = 0.5;
/// An adult's thigh, in metres. One that is over ten times as long, or short, is in another unit.
const THIGH: f32 = 0.4;
/// In a T-pose, or an A-pose, each bone of a limb has a cosine above this with its axis.
const ALONG_AXIS: f32 = 0.65;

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

    /// Metres to a unit of the offsets: a power of a hundred, unless the thigh's own `length` is known.
    fn unit(&self, length: Option<f32>) -> f32 {
        let sent =
            self.get(Landmark::LeftLowerLeg).and_then(|bone| bone.1).map(Vec3::length).filter(|&sent| sent > NO_LENGTH);
        let ratio = sent.map_or(1.0, |sent| length.unwrap_or(THIGH) / sent);
        if (0.1..10.0).contains(&ratio) {
            1.0
        } else {
            length.map_or(100_f32.powf(ratio.log(100.0).round()), |_| ratio)
        }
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
    /// Metres to a unit of their positions, which is another under a scaled armature.
    pub unit: f32,
    /// The half turn of offsets that face backwards under rotations that do not, as SlimeVR sends a VRM 1's.
    offset_axes: Quat,
    /// How much nearer the rotations have been to no turn than to the avatar's own at rest. Above zero they are normalised.
    normality: f32,
    /// Whether the skeleton is the sender's own avatar, and not made from the bones.
    is_avatar: bool,
    /// From the bones' axes to the skeleton's, and the rest pose in the world of the hips' parent.
    axes: Quat,
    above_hips: Transform,
    rest_world: Vec<Transform>,
    frames_unlike: u32,
}

impl SenderSkeleton {
    pub fn of_avatar(skeleton: &Skeleton) -> Self {
        let parent = skeleton.humanoid().get(Landmark::Hips).and_then(|hips| skeleton.joints()[hips].parent);
        let above_hips = parent.map_or(Transform::IDENTITY, |parent| skeleton.rest_world()[parent]);
        Self { is_avatar: true, axes: about_face(skeleton), above_hips, ..Self::new(skeleton.clone(), None) }
    }

    /// Poses the rig in `slot`. It is made anew if there is none, or the bones are no longer those it was made for.
    pub fn pose<'a>(slot: &'a mut Option<Self>, bones: &Bones, is_retargeted: bool) -> Result<&'a Self, Error> {
        let rig = match slot.take().and_then(|mut rig| rig.suits(bones).then_some(rig)) {
            Some(rig) => slot.insert(rig),
            None => slot.insert(Self::of_bones(bones, is_retargeted)?),
        };
        rig.given = bones.present();
        if rig.is_avatar {
            rig.tell_space(bones);
        }
        let has_offsets = !rig.is_avatar && bones.has_offsets();
        for (bone, joint) in rig.skeleton.humanoid().iter() {
            let rest = rig.skeleton.joints()[joint].rest;
            let Some((rotation, offset)) = bones.get(bone) else { continue };
            let mut local = in_axes(rig.axes, Transform::new(rotation, offset.unwrap_or_default() * rig.unit));
            if rig.normality > 0.0 {
                let world = rig.rest_world[joint].rotation;
                local = Transform::new(
                    rest.rotation * world.conjugate() * local.rotation * world,
                    rig.above_hips.inverse().apply(local.translation),
                );
            }
            local.translation = match offset {
                Some(offset) if bone == Landmark::Hips && (offset != Vec3::ZERO || has_offsets) => local.translation,
                Some(_) if has_offsets => rig.offset_axes * local.translation,
                _ => rest.translation,
            };
            rig.local[joint] = Transform::new(local.rotation.normalize(), local.translation);
        }
        Ok(rig)
    }

    fn new(skeleton: Skeleton, note: Option<Note>) -> Self {
        Self {
            local: skeleton.rest_local(),
            rest_world: skeleton.rest_world(),
            skeleton,
            given: BoneSet::default(),
            note,
            unit: 1.0,
            offset_axes: Quat::IDENTITY,
            normality: 0.0,
            is_avatar: false,
            axes: Quat::IDENTITY,
            above_hips: Transform::IDENTITY,
            frames_unlike: 0,
        }
    }

    /// Finds the unit of an avatar's bones, and whether they are raw or normalised: senders do not say.
    fn tell_space(&mut self, bones: &Bones) {
        let rest = |bone: Landmark| Some(self.skeleton.joints()[self.skeleton.humanoid().get(bone)?].rest);
        let vote = |&bone: &Landmark| {
            let (sent, raw) = (bones.get(bone)?.0, in_axes(self.axes, rest(bone)?).rotation);
            let [from_raw, from_none, apart] =
                [(sent, raw), (sent, Quat::IDENTITY), (raw, Quat::IDENTITY)].map(|(a, b)| rotation::distance(a, b));
            // Hips may face any way.
            (apart > OWN_AXES && bone != Landmark::Hips).then_some(from_raw - from_none)
        };
        self.normality = 0.95 * self.normality + Landmark::BODY.iter().filter_map(vote).sum::<f32>();
        self.unit = bones.unit(rest(Landmark::LeftLowerLeg).map(|rest| rest.translation.length()));
    }

    fn suits(&mut self, bones: &Bones) -> bool {
        let differs = |&bone: &Landmark| {
            let own = self.skeleton.joints()[self.skeleton.humanoid().get(bone)?].rest.translation.length();
            let length = bones.get(bone)?.1?.length() * self.unit;
            Some(bone != Landmark::Hips && length > NO_LENGTH && (length - own).abs() > OTHER_AVATAR.0 * own)
        };
        let is_unlike = humanoid::REQUIRED.iter().filter_map(differs).any(|differs| differs);
        self.frames_unlike = if is_unlike { self.frames_unlike.saturating_add(1) } else { 0 };
        self.is_avatar || (self.given == bones.present() && self.frames_unlike < OTHER_AVATAR.1)
    }

    /// A skeleton of the bones that are given. An average body supplies what a humanoid needs and the sender leaves out.
    fn of_bones(bones: &Bones, is_retargeted: bool) -> Result<Self, Error> {
        let (given, has_offsets, average) = (bones.present(), bones.has_offsets(), average_body()?);
        let unit = bones.unit(None);
        let is_whole = has_offsets && humanoid::REQUIRED.iter().all(|&bone| given.has(bone));
        let is_kept = |bone: &Landmark| given.has(*bone) || (!is_whole && Landmark::BODY.contains(bone));
        let mut kept: Vec<Landmark> = Landmark::ALL.iter().copied().filter(is_kept).collect();
        kept.sort_by_key(|bone| bone.ancestors().count());
        let joint = |&bone: &Landmark| {
            let parent = bone.ancestors().find_map(|above| kept.iter().position(|&own| own == above));
            let own = bones.get(bone).and_then(|(_, offset)| Some(offset? * unit)).filter(|_| has_offsets);
            let offset = parent.map(|parent| own.unwrap_or(average[bone] - average[kept[parent]]));
            Joint::new(bone.name(), parent, Transform::from_translation(offset.unwrap_or_default()))
        };
        let mut joints: Vec<Joint> = kept.iter().map(joint).collect();
        let map = kept.iter().copied().zip(0..).collect();
        let build = |joints: &[Joint]| Skeleton::new(joints.to_vec()).map(|skeleton| skeleton.with_humanoid(&map));

        let mut note = None;
        let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        let offset_axes = [Quat::IDENTITY, half_turn]
            .into_iter()
            .find(|&turn| build(&joints).is_ok_and(|it| rests_in_a_t(&it, turn)));
        if let Some(turn) = offset_axes {
            joints.iter_mut().for_each(|joint| joint.rest.translation = turn * joint.rest.translation);
        } else {
            // The bones have axes of their own, so only a pose shows a body. The first is straightened into one.
            for (joint, &bone) in joints.iter_mut().zip(&kept) {
                joint.rest.rotation = bones.get(bone).map_or(Quat::IDENTITY, |(rotation, _)| rotation);
            }
            let hips = bones.get(Landmark::Hips).and_then(|hips| hips.1).unwrap_or_default() * unit;
            if is_retargeted && hips.y.abs() < 0.1 * hips.length() {
                let cause = "the sender's armature is turned, which its bones do not show";
                return Err(Error::input(cause).with(Remedy::Give(Setting::FromAvatar)));
            }
            straighten(&mut joints, &kept, &build)?;
            let text = "the sender's bones have axes of their own, so its rest pose is made from its first pose";
            note = Some(Note::guess(text, Setting::FromAvatar));
        }
        let hanging = build(&joints)?;
        let points = hanging.points(&hanging.rest_world());
        let (lowest, depth) = match points.get(Landmark::LeftToes) {
            Some(toes) => (toes, SOLE_DEPTHS[0]),
            None => (points[Landmark::LeftFoot], SOLE_DEPTHS[1]),
        };
        joints[0].rest.translation.y = -lowest.y / (1.0 - depth);
        Ok(Self { unit, offset_axes: offset_axes.unwrap_or_default(), ..Self::new(build(&joints)?, note) })
    }
}

/// Turns the `joints`, which are these `bones`, until the body stands upright and faces +Z. The head and the feet keep
/// the tilt that they have in the world, as people look ahead and stand on the floor in most poses.
fn straighten(
    joints: &mut [Joint],
    bones: &[Landmark],
    build: &dyn Fn(&[Joint]) -> Result<Skeleton, ModelError>,
) -> Result<(), ModelError> {
    use Landmark::*;
    let first = build(joints)?;
    let (posed, points) = (first.rest_world(), first.points(&first.rest_world()));
    let across = points[LeftUpperLeg] - points[RightUpperLeg];
    let to_front = rotation::between(across.with_y(0.0), Vec3::X);
    let mut world: Vec<Quat> = Vec::new();
    for (index, &bone) in bones.iter().enumerate() {
        let above = joints[index].parent.map_or(Quat::IDENTITY, |parent| world[parent]);
        let carried = above * joints[index].rest.rotation;
        let next = |wanted: &[Landmark]| {
            (0..bones.len()).find(|&at| joints[at].parent == Some(index) && wanted.contains(&bones[at]))
        };
        let aimed = |wanted, axis| {
            next(wanted).map_or(carried, |at| rotation::between(carried * joints[at].rest.translation, axis) * carried)
        };
        world.push(match bone {
            Hips => {
                let up = next(&[Spine]).map_or(Vec3::Y, |at| posed[at].translation - points.middle(LeftUpperLeg));
                rotation::from_up_left(up, across).unwrap_or_default().conjugate() * carried
            }
            Spine | Chest | UpperChest | Neck => aimed(&[Chest, UpperChest, Neck, Head], Vec3::Y),
            LeftUpperLeg | RightUpperLeg | LeftLowerLeg | RightLowerLeg => {
                aimed(&[LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot], Vec3::NEG_Y)
            }
            Head | LeftFoot | RightFoot => to_front * posed[index].rotation,
            _ => carried,
        });
        joints[index].rest.rotation = (above.conjugate() * world[index]).normalize();
    }
    Ok(())
}

fn rests_in_a_t(skeleton: &Skeleton, turn: Quat) -> bool {
    let points = skeleton.points(&skeleton.rest_world());
    let lies_along =
        |from, to, axis: Vec3| (points[to] - points[from]).normalize_or_zero().dot(turn * axis) > ALONG_AXIS;
    Limb::ALL.into_iter().all(|limb| {
        let ([root, middle, end, _], sign) = (limb.joints(), limb.side().sign());
        let axis = if limb.is_leg() { Vec3::NEG_Y } else { Vec3::X * sign };
        lies_along(root, middle, axis) && lies_along(middle, end, axis)
    })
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
