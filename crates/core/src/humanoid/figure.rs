//! A skeleton being posed by hand, and which way its body stands.

use glam::{Quat, Vec3};

use crate::{Axis, Landmark, Skeleton, Transform, rotation};

/// A trunk within this many radians of an axis stands along that axis; the rest is the shape of its back.
const STOOP: f32 = 0.6;
/// A heading within this many radians of a quarter turn is that turn; the rest is the body's own asymmetry.
const ASYMMETRY: f32 = 0.09;
/// Joints nearer than this, in metres, give no direction.
const SHORTEST_BONE: f32 = 1e-5;

/// Each mapped joint that does not hang below the bone that carries it in a body, with that bone's joint.
///
/// An IK rig's feet and Rigify's limbs are such. Whoever poses the rig has to move them, in the order given.
pub fn loose_joints(skeleton: &Skeleton) -> Vec<(usize, usize)> {
    let map = skeleton.humanoid();
    let mut mapped: Vec<(Landmark, usize)> = map.iter().collect();
    mapped.sort_by_key(|(landmark, _)| landmark.ancestors().count());
    let loose = |(landmark, joint): (Landmark, usize)| {
        let carrier = landmark.ancestors().find_map(|above| map.get(above))?;
        let is_below = |low: usize, high: usize| skeleton.ancestors(low).any(|above| above == high);
        (joint != carrier && !is_below(joint, carrier) && !is_below(carrier, joint)).then_some((joint, carrier))
    };
    mapped.into_iter().filter_map(loose).collect()
}

pub(super) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    pub local: Vec<Transform>,
    pub world: Vec<Transform>,
    loose: Vec<(usize, usize)>,
}

impl<'a> Figure<'a> {
    pub fn new(skeleton: &'a Skeleton, local: Vec<Transform>) -> Self {
        Self { skeleton, world: skeleton.world_pose(&local), local, loose: loose_joints(skeleton) }
    }

    pub fn joint(&self, landmark: Landmark) -> Option<usize> {
        self.skeleton.humanoid().get(landmark)
    }

    pub fn place(&self, landmark: Landmark) -> Option<Vec3> {
        Some(self.world[self.joint(landmark)?].translation)
    }

    /// The unit direction from one landmark to another.
    pub fn direction(&self, from: Landmark, to: Landmark) -> Option<Vec3> {
        unit(self.place(to)? - self.place(from)?)
    }

    /// The unit direction from `from` to the first of `ends` that the body has, or else to its only child.
    pub fn bone(&self, from: Landmark, ends: &[Landmark]) -> Option<Vec3> {
        ends.iter().find_map(|&end| self.direction(from, end)).or_else(|| {
            let joint = self.joint(from)?;
            let mut children = self.skeleton.children(joint);
            let child = children.next().filter(|_| children.next().is_none())?;
            unit(self.world[child].translation - self.world[joint].translation)
        })
    }

    /// Turns `joint` and all that it carries, loose joints too, by a rotation given in the world.
    pub fn turn(&mut self, joint: usize, turn: Quat) {
        const NOTHING: f32 = 1e-5;
        if rotation::distance(turn, Quat::IDENTITY) > NOTHING {
            let held =
                |&(end, carrier): &(usize, usize)| (end, carrier, self.world[carrier].inverse() * self.world[end]);
            let held: Vec<_> = self.loose.iter().filter(|&&(end, _)| end != joint).map(held).collect();
            self.local[joint].turn_in_world(self.world[joint].rotation, turn);
            self.skeleton.to_world(&self.local, &mut self.world);
            for (end, carrier, offset) in held {
                self.put(end, self.world[carrier] * offset);
            }
        }
    }

    /// Gives `joint` this rotation in the world.
    pub fn orient(&mut self, joint: usize, rotation: Quat) {
        self.turn(joint, rotation * self.world[joint].rotation.conjugate());
    }

    /// Gives `joint` this transform in the world.
    fn put(&mut self, joint: usize, world: Transform) {
        let parent = self.skeleton.joints()[joint].parent.map_or(Transform::IDENTITY, |parent| self.world[parent]);
        let local = parent.inverse() * world;
        self.local[joint] = Transform::new(local.rotation.normalize(), local.translation);
        self.skeleton.to_world(&self.local, &mut self.world);
    }

    /// Turns everything about the origin.
    pub fn turn_all(&mut self, turn: Quat) {
        for root in self.skeleton.roots() {
            let Transform { rotation, translation } = self.local[root];
            self.local[root] = Transform::new((turn * rotation).normalize(), turn * translation);
        }
        self.skeleton.to_world(&self.local, &mut self.world);
    }

    /// The unit direction from between the hips to between the shoulders.
    pub fn up(&self) -> Option<Vec3> {
        let middle = |left: Landmark| Some(self.place(left)?.midpoint(self.place(left.mirrored())?));
        let bottom = middle(Landmark::LeftUpperLeg).or(self.place(Landmark::Hips))?;
        let top = middle(Landmark::LeftUpperArm).or(self.place(Landmark::Head)).or(self.place(Landmark::Neck));
        unit(top.map(|top| top - bottom).or_else(|| Some(bottom - middle(Landmark::LeftFoot)?))?)
    }

    /// The unit direction across the hips and shoulders, to the body's left.
    pub fn left(&self) -> Option<Vec3> {
        let across = |left: Landmark| Some(self.place(left)? - self.place(left.mirrored())?);
        unit([Landmark::LeftUpperLeg, Landmark::LeftUpperArm].into_iter().filter_map(across).sum())
    }

    /// The turn that stands the body along Y.
    pub fn righting(&self) -> Quat {
        let up = self.up().unwrap_or(Vec3::Y);
        let by_axis = Axis::nearest(up).to_y_up();
        let stands = rotation::angle_between(by_axis * up, Vec3::Y) < STOOP;
        if stands { by_axis } else { rotation::between(up, Vec3::Y) }
    }

    /// The angle about Y from +Z to where the body faces once it stands.
    pub fn heading(&self) -> f32 {
        let left = self.left().map_or(Vec3::X, |left| self.righting() * left);
        let angle = rotation::signed_angle(Vec3::X, left, Vec3::Y);
        let square = (angle / std::f32::consts::FRAC_PI_2).round() * std::f32::consts::FRAC_PI_2;
        if (angle - square).abs() < ASYMMETRY { square } else { angle }
    }
}

fn unit(span: Vec3) -> Option<Vec3> {
    span.try_normalize().filter(|_| span.length() > SHORTEST_BONE)
}
