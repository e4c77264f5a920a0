//! The stored forms of skeletons, clips and takes.

use std::ops::Range;

use posewright::{Clip, Landmark, Quat, Skeleton, Take, Transform, Vec3};
use posewright_core::{Camera, Contacts, FileSpace, Joint, Measure, Property, Spans};

use super::Stored;

/// A quaternion, and a translation.
pub type Pose = ([f32; 4], [f32; 3]);
/// Metres to the unit, and the up axis.
pub type Space = (f32, String);

pub fn pose(transform: &Transform) -> Pose {
    (transform.rotation.to_array(), transform.translation.to_array())
}

pub fn transform((rotation, translation): Pose) -> Transform {
    Transform { rotation: Quat::from_array(rotation), translation: translation.into() }
}

pub fn space(space: FileSpace) -> Space {
    (space.metres_per_unit, space.up.to_string())
}

pub fn file_space((unit, up): Space) -> Option<FileSpace> {
    Some(FileSpace::new(unit, up.parse().ok()?))
}

/// Each item as another type, such as a vector as its numbers.
pub fn each<A: Copy + Into<B>, B>(items: &[A]) -> Vec<B> {
    items.iter().map(|&item| item.into()).collect()
}

impl Stored for Skeleton {
    /// Each joint's name, parent, rest, whether it is an end, its rotation order and whether it has position curves;
    /// then the humanoid map.
    type First = (Vec<(String, Option<usize>, Pose, bool, Option<String>, bool)>, Vec<(String, usize)>);
    /// Its T-pose, if its rest pose is none.
    type Added = Vec<Pose>;

    fn store(&self) -> (Self::First, Self::Added) {
        let joint = |Joint { name, parent, rest, is_end, channels, .. }: &Joint| {
            (
                name.clone(),
                *parent,
                pose(rest),
                *is_end,
                channels.order.map(|order| order.to_string()),
                channels.position,
            )
        };
        let map = self.humanoid().iter().map(|(landmark, joint)| (landmark.name().into(), joint)).collect();
        (
            (self.joints().iter().map(joint).collect(), map),
            self.known_t_pose().into_iter().flatten().map(pose).collect(),
        )
    }

    fn restore((stored, map): Self::First, t_pose: Self::Added) -> Option<Self> {
        let mut joints = Vec::new();
        for (name, parent, rest, is_end, order, position) in stored {
            let mut joint = Joint::new(name, parent, transform(rest));
            joint.is_end = is_end;
            joint.channels.order = order.map(|order| order.parse()).transpose().ok()?;
            joint.channels.position = position;
            joints.push(joint);
        }
        let map = map.iter().map(|(name, joint)| Some((Landmark::from_name(name)?, *joint))).collect::<Option<_>>()?;
        Some(Self::new(joints).ok()?.with_humanoid(&map).with_t_pose(t_pose.into_iter().map(transform).collect()))
    }
}

/// What travels with a clip's poses. Its character is the Python object's to keep.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Carried {
    t_pose: Vec<Pose>,
    weights: Vec<(String, Vec<f32>)>,
    /// By joint and axis.
    scales: Vec<(usize, usize, Vec<f32>)>,
    contacts: Option<[[Vec<Range<usize>>; 2]; 2]>,
    invented: Vec<(usize, Vec<Range<usize>>)>,
}

impl Stored for Clip {
    type First = (<Skeleton as Stored>::First, f64, Space, Vec<Pose>);
    type Added = Carried;

    fn store(&self) -> (Self::First, Carried) {
        let (skeleton, t_pose) = self.skeleton().store();
        let scale = |(property, values): (&Property, &std::sync::Arc<[f32]>)| match *property {
            Property::Scale { joint, axis } => Some((joint, axis, values.to_vec())),
            _ => None,
        };
        let ranges = |foot: &[Spans; 2]| foot.each_ref().map(|part| part.ranges().to_vec());
        let carried = Carried {
            t_pose,
            weights: self.weights().map(|(name, values)| (name.into(), values.to_vec())).collect(),
            scales: self.curves().iter().filter_map(scale).collect(),
            contacts: self.contacts().map(|contacts| contacts.feet.each_ref().map(ranges)),
            invented: self.invented().iter().map(|(&joint, spans)| (joint, spans.ranges().to_vec())).collect(),
        };
        ((skeleton, self.frame_time(), space(self.file_space()), self.poses().flatten().map(pose).collect()), carried)
    }

    fn restore((skeleton, frame_time, space, poses): Self::First, carried: Carried) -> Option<Self> {
        let Carried { t_pose, weights, scales, contacts, invented } = carried;
        let clip =
            Self::new(Skeleton::restore(skeleton, t_pose)?, frame_time, poses.into_iter().map(transform).collect());
        let weights = weights.into_iter().map(|(name, values)| (Property::Weight(name), values.into()));
        let scales = scales.into_iter().map(|(joint, axis, values)| (Property::Scale { joint, axis }, values.into()));
        let contacts = contacts.map(|feet| Contacts::from_fn(|foot, part| feet[foot][part].iter().cloned().collect()));
        let invented = invented.into_iter().map(|(joint, ranges)| (joint, ranges.into_iter().collect()));
        let clip = clip.ok()?.with_file_space(file_space(space)?).with_curves(weights.chain(scales).collect());
        Some(clip.ok()?.with_contacts(contacts).with_invented(invented))
    }
}

impl Stored for Take {
    /// Names, times, positions, confidences if it has any, and what its numbers measure.
    type First = (Vec<String>, Vec<f64>, Vec<[f32; 3]>, Vec<f32>, String);
    /// The points in a picture if it has them, the picture's size, and the angle of view.
    type Added = (Vec<[f32; 2]>, Option<[u32; 2]>, Option<f32>);

    fn store(&self) -> (Self::First, Self::Added) {
        let frames = || 0..self.frame_count();
        let picture = frames().filter_map(|frame| self.picture(frame)).flatten().map(|at| at.to_array()).collect();
        let positions = frames().flat_map(|frame| self.positions(frame)).map(Vec3::to_array).collect();
        let confidence = frames().filter_map(|frame| self.confidence(frame)).flatten().copied().collect();
        (
            (self.names().to_vec(), self.times().to_vec(), positions, confidence, self.measure().name().into()),
            (picture, self.camera().size, self.camera().fov),
        )
    }

    fn restore(
        (names, times, positions, confidence, measure): Self::First,
        (picture, size, fov): Self::Added,
    ) -> Option<Self> {
        let measure = *Measure::ALL.iter().find(|known| known.name() == measure)?;
        let take =
            Self::new(names, times, each(&positions)).ok()?.with_measure(measure).with_camera(Camera { size, fov });
        let take = if picture.is_empty() { take } else { take.with_picture(each(&picture)).ok()? };
        if confidence.is_empty() { Some(take) } else { take.with_confidence(confidence).ok() }
    }
}
