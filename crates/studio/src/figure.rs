//! Skins for the page, and how it drives their nodes.

use axum::body::Bytes;
use posewright::Error;
use posewright::step::Adjust;
use posewright_core::{Clip, Joint, Quat, Skeleton, Transform};
use posewright_formats::{Character, glb};
use rayon::prelude::*;

use crate::api::{API, Figure, JointInfo};
use crate::problem::{Answer, Problem};
use crate::studio::{Studio, digest};

pub fn skin(studio: &Studio, key: &str) -> Answer<Bytes> {
    let gone = || Err(Error::input("that skin is no longer held; reload the page"));
    studio.views.get_or_make::<Bytes>(key.into(), gone).map(|bytes| Bytes::clone(&bytes)).map_err(Problem::missing)
}

/// The figure for motion on the skeleton of `clip`, of which one frame is enough. With no character, it is the mannequin.
///
/// A character that has no file is known by `name`.
pub fn figure(studio: &Studio, clip: &Clip, character: Option<&Character>, name: &str) -> Result<Figure, Error> {
    let character = character.filter(|character| !character.is_bare());
    let (skeleton, rig) = (clip.skeleton(), character.and_then(glb::node_rig));
    let version = |file: &std::path::Path| digest((file, file.metadata().and_then(|file| file.modified()).ok()));
    let owner = character.map(|character| character.file().map_or_else(|| name.into(), version));
    // A glTF is resized by its nodes, which the page sets itself. Any other skin is made for one skeleton.
    let key = digest((owner, rig.is_none().then(|| format!("{skeleton:?}"))));
    studio.views.get_or_make(key.clone(), || make_skin(clip, character))?;

    let joints = skeleton.joints().iter().enumerate().map(|(index, joint)| JointInfo {
        name: joint.name.clone(),
        parent: joint.parent,
        humanoid: skeleton.humanoid().landmark_of(index).map(|landmark| landmark.name().into()),
        node: rig.as_ref().map_or(index, |rig| rig.nodes[index]),
        scale: rig.as_ref().map_or([1.0; 3], |rig| rig.scales[index].to_array()),
    });
    Ok(Figure {
        skin: format!("{API}/skins/{key}"),
        joints: joints.collect(),
        scene_scale: rig.as_ref().map_or(1.0, |rig| rig.metres_per_unit),
        vrm: character.is_some_and(Character::is_vrm),
    })
}

fn make_skin(clip: &Clip, character: Option<&Character>) -> Result<Bytes, Error> {
    let still = clip.with_poses(clip.pose(0).to_vec())?;
    let (mut bytes, options) = (Vec::new(), glb::GltfOptions::default());
    let written = match character {
        Some(character) => glb::write_into(character, &still, &options, &mut bytes),
        None => glb::write_new(&still, &posewright_render::mannequin_for(clip), &options, &mut bytes),
    };
    written.map_err(|error| Error::input(format!("the character cannot be shown: {error}")))?;
    Ok(bytes.into())
}

/// One local pose as the page takes it: for each joint, its node's position and quaternion.
///
/// A humanoid `character` is turned to face +Z at rest.
pub fn node_numbers(pose: &[Transform], character: Option<&Character>) -> Vec<f32> {
    let skeleton = character.map(Character::skeleton);
    let pose = skeleton.map_or_else(|| pose.to_vec(), |skeleton| turned(pose, skeleton, Adjust::axes(skeleton)));
    flattened(pose, character)
}

/// For each frame and joint, how many times its size at rest it is. It is empty if none changes.
pub fn swells(clip: &Clip) -> Vec<f32> {
    let (scales, joints) = (clip.scales(), clip.skeleton().joint_count());
    let factor = |at: usize| scales.get(&(at % joints)).map_or(1.0, |own| own[at / joints].element_product().cbrt());
    if scales.is_empty() { Vec::new() } else { (0..clip.frame_count() * joints).map(factor).collect() }
}

/// As [`node_numbers`], for every frame. The page's nodes move what hangs from them as they swell, so that is taken out.
pub fn clip_numbers(clip: &Clip, character: Option<&Character>, view: Quat, swells: &[f32]) -> Vec<f32> {
    let skeleton = clip.skeleton();
    let numbers = |frame: usize| {
        let mut pose = turned(clip.pose(frame), skeleton, view);
        if let Some(swells) = swells.chunks(skeleton.joint_count()).nth(frame) {
            for (joint, local) in pose.iter_mut().enumerate() {
                let above = skeleton.ancestors(joint).filter(|&above| above != joint).map(|above| swells[above]);
                local.translation /= above.product::<f32>().max(f32::EPSILON);
            }
        }
        flattened(pose, character)
    };
    (0..clip.frame_count()).into_par_iter().map(numbers).collect::<Vec<_>>().concat()
}

fn turned(pose: &[Transform], skeleton: &Skeleton, turn: Quat) -> Vec<Transform> {
    let turn_root = |(local, joint): (&Transform, &Joint)| match joint.parent {
        Some(_) => *local,
        None => Transform::new(turn * local.rotation, turn * local.translation),
    };
    pose.iter().zip(skeleton.joints()).map(turn_root).collect()
}

fn flattened(pose: Vec<Transform>, character: Option<&Character>) -> Vec<f32> {
    let nodes = match character.filter(|character| !character.is_bare()) {
        Some(character) => glb::node_pose(character, &pose),
        None => pose,
    };
    let numbers = |Transform { translation: at, rotation: turn }| [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w];
    nodes.into_iter().map(numbers).collect::<Vec<_>>().into_flattened()
}
