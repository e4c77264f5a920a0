//! Skins for the page, and how it drives their nodes.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::body::Bytes;
use posewright::{Character, Clip, Joint, Quat, Skeleton, Transform};
use posewright_core::humanoid;
use posewright_formats::glb;
use serde_json::{Value, json};

use crate::memo::Memo;
use crate::{API, Problem, Studio};

/// The page fetches a skin as soon as it hears of it, so these only have to outlast a slider's drag.
const KEPT_SKINS: usize = 16;

pub struct Skins(Memo<Bytes>);

impl Default for Skins {
    fn default() -> Self {
        Self(Memo::keeping(KEPT_SKINS))
    }
}

impl Skins {
    pub fn get(&self, key: &str) -> Result<Bytes, Problem> {
        let bytes = self.0.get(key).ok_or_else(|| Problem::missing("that skin is no longer held; reload the page"))?;
        Ok(Bytes::clone(&bytes))
    }
}

impl Studio {
    /// The page's `Figure` for motion on the skeleton of `clip`, of which one frame is enough. It blocks.
    ///
    /// `character` comes with a name that no other character has, such as its id. With none, the mannequin is the skin.
    pub fn figure(&self, clip: &Clip, character: Option<(&str, &Character)>) -> Result<Value, Problem> {
        let character = character.filter(|(_, character)| !character.is_bare());
        let rig = character.and_then(|(_, character)| glb::node_rig(character));
        let (skeleton, mut hasher) = (clip.skeleton(), DefaultHasher::new());
        character.map(|(name, _)| name).hash(&mut hasher);
        // A glTF is resized by its nodes, which the page sets itself. Any other skin is made for one skeleton.
        if rig.is_none() {
            format!("{skeleton:?}").hash(&mut hasher);
        }
        let key = format!("{:016x}", hasher.finish());
        self.skins().0.get_or_make(&key, || skin(clip, character.map(|(_, character)| character)))?;

        let joints = skeleton.joints().iter().enumerate().map(|(index, joint)| {
            json!({
                "name": joint.name,
                "parent": joint.parent,
                "humanoid": skeleton.humanoid().landmark_of(index).map(|landmark| landmark.name()),
                "node": rig.as_ref().map_or(index, |rig| rig.nodes[index]),
                "scale": rig.as_ref().map_or([1.0; 3], |rig| rig.scales[index].to_array()),
            })
        });
        Ok(json!({
            "skin": format!("{API}/skins/{key}"),
            "joints": joints.collect::<Value>(),
            "sceneScale": rig.as_ref().map_or(1.0, |rig| rig.metres_per_unit),
            "vrm": character.is_some_and(|(_, character)| character.is_vrm()),
        }))
    }
}

fn skin(clip: &Clip, character: Option<&Character>) -> Result<Bytes, Problem> {
    let still = clip.with_poses(clip.pose(0).to_vec()).map_err(Problem::unusable)?;
    let (mut bytes, options) = (Vec::new(), glb::GltfOptions::default());
    let written = match character {
        Some(character) => glb::write_into(character, &still, &options, &mut bytes),
        None => glb::write_new(&still, &posewright_render::mannequin_for(clip), &options, &mut bytes),
    };
    written.map_err(|error| Problem::unusable(format!("the character cannot be shown: {error}")))?;
    Ok(bytes.into())
}

/// The turn about Y from a skeleton's space to the page's, in which every humanoid rests facing +Z.
///
/// Retargeting keeps a character's own heading, so without this a VRM 0 would turn its back on the camera.
pub fn to_view(skeleton: &Skeleton) -> Quat {
    let has_heading = skeleton.humanoid().missing().is_empty() && humanoid::rests_in_a_pose(skeleton);
    if has_heading { humanoid::rest_heading(skeleton).conjugate() } else { Quat::IDENTITY }
}

/// One local pose as the page takes it: for each joint, its node's position and quaternion.
///
/// A humanoid `character` is turned to face +Z at rest.
pub fn node_numbers(pose: &[Transform], character: Option<&Character>) -> impl Iterator<Item = f32> + use<> {
    let skeleton = character.map(Character::skeleton);
    let pose = skeleton.map_or_else(|| pose.to_vec(), |skeleton| turned(pose, skeleton, to_view(skeleton)));
    flattened(pose, character)
}

/// As [`node_numbers`], for every frame.
pub fn clip_numbers(clip: &Clip, character: Option<&Character>, view: Quat) -> impl Iterator<Item = f32> {
    clip.poses().flat_map(move |pose| flattened(turned(pose, clip.skeleton(), view), character))
}

fn turned(pose: &[Transform], skeleton: &Skeleton, turn: Quat) -> Vec<Transform> {
    let turn_root = |(local, joint): (&Transform, &Joint)| match joint.parent {
        Some(_) => *local,
        None => Transform::new(turn * local.rotation, turn * local.translation),
    };
    pose.iter().zip(skeleton.joints()).map(turn_root).collect()
}

fn flattened(pose: Vec<Transform>, character: Option<&Character>) -> impl Iterator<Item = f32> + use<> {
    let nodes = match character.filter(|character| !character.is_bare()) {
        Some(character) => glb::node_pose(character, &pose),
        None => pose,
    };
    nodes.into_iter().flat_map(|node| node.translation.to_array().into_iter().chain(node.rotation.to_array()))
}
