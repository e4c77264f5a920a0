//! Characters for the retargeting tests, each a change to the sample actor.

use glam::{Quat, Vec3};
use posewright_core::{Joint, Landmark, Mesh, Skeleton, Transform};
use posewright_sample::Action;

struct Bone {
    name: String,
    parent: Option<String>,
    world: Transform,
    is_end: bool,
}

/// A rig being edited in the world. Joints named after landmarks are mapped to them.
pub struct Rig(Vec<Bone>);

impl Rig {
    /// The sample actor, standing on the floor.
    pub fn new() -> Self {
        let clip = Action::Stand.clip(0.0, 30.0);
        let joints = clip.skeleton().joints();
        let bone = |(joint, world): (&Joint, Transform)| Bone {
            name: joint.name.clone(),
            parent: joint.parent.map(|parent| joints[parent].name.clone()),
            world,
            is_end: joint.is_end,
        };
        Self(joints.iter().zip(clip.skeleton().rest_world()).map(bone).collect()).shaped(|at| at + Vec3::Y * 0.97)
    }

    fn index(&self, name: &str) -> usize {
        self.0.iter().position(|bone| bone.name == name).unwrap()
    }

    pub fn at(&self, name: &str) -> Vec3 {
        self.0[self.index(name)].world.translation
    }

    pub fn shaped(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        self.0.iter_mut().for_each(|bone| bone.world.translation = change(bone.world.translation));
        self
    }

    /// Moves a joint and all that it carries.
    fn moved(mut self, name: &str, by: Transform) -> Self {
        let mut moved = vec![name.to_owned()];
        for bone in &mut self.0 {
            if bone.name == name || bone.parent.as_ref().is_some_and(|parent| moved.contains(parent)) {
                bone.world = by * bone.world;
                moved.push(bone.name.clone());
            }
        }
        self
    }

    pub fn turned(self, name: &str, turn: Quat) -> Self {
        let pivot = self.at(name);
        self.moved(name, Transform::new(turn, pivot - turn * pivot))
    }

    /// Shifts a part on the left, and its mirror image alike.
    pub fn shifted(self, part: &str, by: Vec3) -> Self {
        self.moved(&format!("Left{part}"), Transform::from_translation(by))
            .moved(&format!("Right{part}"), Transform::from_translation(by.with_x(-by.x)))
    }

    /// Gives each joint other axes, without moving it.
    pub fn with_axes(mut self, axes: impl Fn(usize) -> Quat) -> Self {
        self.0.iter_mut().enumerate().for_each(|(index, bone)| bone.world.rotation *= axes(index));
        self
    }

    /// Adds a joint straight after its parent, or as the first root.
    pub fn with(mut self, name: &str, parent: Option<&str>, place: Vec3) -> Self {
        let at = parent.map_or(0, |parent| self.index(parent) + 1);
        let world = Transform::from_translation(place);
        self.0.insert(at, Bone { name: name.into(), parent: parent.map(Into::into), world, is_end: false });
        self
    }

    pub fn hung(mut self, name: &str, parent: &str) -> Self {
        let at = self.index(name);
        self.0[at].parent = Some(parent.into());
        self
    }

    /// Takes out every joint whose name has one of these words, and hangs its children from its parent.
    pub fn without(mut self, words: &[&str]) -> Self {
        while let Some(at) = self.0.iter().position(|bone| words.iter().any(|word| bone.name.contains(word))) {
            let gone = self.0.remove(at);
            let orphans = self.0.iter_mut().filter(|bone| bone.parent.as_ref() == Some(&gone.name));
            orphans.for_each(|bone| bone.parent.clone_from(&gone.parent));
        }
        self
    }

    pub fn skeleton(&self) -> Skeleton {
        let joint = |bone: &Bone| {
            let parent = bone.parent.as_ref().map(|parent| self.index(parent));
            let rest = parent.map_or(bone.world, |parent| self.0[parent].world.inverse() * bone.world);
            let rest = Transform::new(rest.rotation.normalize(), rest.translation);
            let mut joint = Joint::new(&bone.name, parent, rest);
            joint.is_end = bone.is_end;
            joint
        };
        let named = self.0.iter().enumerate().filter_map(|(at, bone)| Some((Landmark::from_name(&bone.name)?, at)));
        Skeleton::new(self.0.iter().map(joint).collect()).unwrap().with_humanoid(&named.collect())
    }

    /// An upright cylinder of skin about a joint, from one height to another.
    pub fn barrel(&self, name: &str, radius: f32, [bottom, top]: [f32; 2]) -> Mesh {
        let point = |number: usize| {
            let height = bottom + (top - bottom) * (number / 24) as f32 / 19.0;
            self.at(name).with_y(height)
                + Quat::from_rotation_y(std::f32::consts::TAU * number as f32 / 24.0) * Vec3::X * radius
        };
        Mesh {
            positions: (0..480).map(point).collect(),
            joints: vec![[self.index(name) as u16, 0, 0, 0]; 480],
            weights: vec![[1.0, 0.0, 0.0, 0.0]; 480],
            ..Mesh::default()
        }
    }
}
