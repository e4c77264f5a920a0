//! VRM Animation, out: humanoid motion that any VRM avatar can play.
//!
//! The file's skeleton is the clip's T-pose with no rest rotations, so its keys are VRM's normalised rotations.

use std::collections::BTreeMap;
use std::io::{self, Write};

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Curves, HumanoidMap, Joint, Side, Skeleton, Transform, face, humanoid, sort, stats};
use serde_json::{Map, Value, json};

use crate::Character;
use crate::glb::{GltfOptions, fresh, invalid};
use crate::gltf::morphs::Morphs;
use crate::gltf::{GltfDocument, Vrm};

const EXTENSION: &str = "VRMC_vrm_animation";
/// How far above the floor the lowest joint of a standing foot may be, as a share of the hips' height above it.
const SOLE_SHARE: f32 = 0.2;
/// How far below the floor, in the same measure.
const SUNK_SHARE: f32 = 0.03;
/// Among the heights of a foot near the floor, this quantile is that of a planted one.
const PLANTED_QUANTILE: f32 = 0.25;
/// Hips below this share of the hip joints' height above the feet are a root on the floor, not a pelvis.
const LOW_HIPS_SHARE: f32 = 0.5;

/// A humanoid bone of the file.
struct HumanBone {
    landmark: Landmark,
    /// Its joint in the clip.
    joint: usize,
    /// Among the bones.
    parent: Option<usize>,
}

/// Writes the humanoid bones and the face of `clip` as an animation called `name`.
///
/// Other joints are folded in, so each bone keeps its rotation in the world. A rig that rests facing another way than
/// +Z is turned, motion and all. If a bone that VRM requires is missing, the error is [`io::ErrorKind::InvalidInput`].
///
/// The clip may be on a `character`. A VRM avatar's own rest pose is the T-pose, as players take it to be even where
/// its limbs are not quite straight, so that avatar plays the clip exactly.
pub fn write_on(clip: &Clip, character: Option<&Character>, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let bones = bones(clip.skeleton().humanoid())?;
    let avatar = character.filter(|character| character.is_vrm()).and_then(GltfDocument::of);
    let normalised = normalise(clip, &bones, avatar.and_then(|avatar| avatar.vrm))?;
    let options = GltfOptions { name: name.into(), ..GltfOptions::default() };
    let mut document = fresh::document(normalised.skeleton(), &[], &[(name, &normalised)], &options)?;
    let table: Map<String, Value> =
        bones.iter().enumerate().map(|(node, bone)| (vrm_name(bone.landmark), json!({ "node": node }))).collect();
    document.json["extensionsUsed"] = json!([EXTENSION]);
    document.json["extensions"] = json!({ EXTENSION: { "specVersion": "1.0", "humanoid": { "humanBones": table } } });
    for ((group, name), weights) in expressions(clip, character) {
        let places: Vec<f32> = weights.into_iter().flat_map(|weight| [weight.clamp(0.0, 1.0), 0.0, 0.0]).collect();
        let node = document.add_control(&name, "translation", &places);
        document.json["extensions"][EXTENSION]["expressions"][group][&name] = json!({ "node": node });
    }
    let gaze =
        face::summed(clip.weights(), |name| (0..2).zip(face::gaze(name).to_array()).filter(|it| it.1 != 0.0).collect());
    if !gaze.is_empty() {
        let angle = |axis, frame: usize| gaze.get(&axis).map_or(0.0, |weights| weights[frame] * face::FULL_GAZE);
        let turn = |frame| face::gaze_rotation(glam::Vec2::new(angle(0, frame), angle(1, frame))).to_array();
        let node =
            document.add_control("lookAt", "rotation", &(0..clip.frame_count()).flat_map(turn).collect::<Vec<_>>());
        document.json["extensions"][EXTENSION]["lookAt"] = json!({ "node": node });
    }
    document.write(true, out)
}

/// The clip's weights by their group and name in the file, but for the gaze, which has a node of its own.
///
/// One that the `avatar` has under its own name stays so. Any other becomes the presets that it means or is a part of.
fn expressions(clip: &Clip, avatar: Option<&Character>) -> BTreeMap<(&'static str, String), Vec<f32>> {
    let avatar = avatar.filter(|avatar| avatar.is_vrm());
    let (morphs, presets) = (avatar.and_then(GltfDocument::of).map(|it| Morphs::of(&it.json)), face::presets());
    face::summed(clip.weights().filter(|(name, _)| face::gaze(name) == glam::Vec2::ZERO), |name| {
        let own = morphs.as_ref().and_then(|morphs| morphs.custom(name));
        let alike = morphs.as_ref().and_then(|morphs| morphs.preset(name)).filter(|_| own.is_none());
        let shares = face::counterparts(
            alike.filter(|_| morphs.as_ref().is_some_and(|it| it.has_target(name))).unwrap_or(name),
            &presets,
        );
        if own.is_some() || shares.is_empty() {
            return vec![(("custom", own.unwrap_or(name).to_owned()), 1.0)];
        }
        shares.into_iter().map(|(preset, share)| (("preset", presets[preset].clone()), share)).collect()
    })
}

/// The hips first, and parents before their children.
fn bones(map: &HumanoidMap) -> io::Result<Vec<HumanBone>> {
    let required = humanoid::REQUIRED.iter().chain(&[Spine, Head]);
    let missing: Vec<&str> = required.filter(|&&bone| map.get(bone).is_none()).map(|bone| bone.name()).collect();
    if !missing.is_empty() {
        let missing = missing.join(", ");
        return Err(invalid(format!(
            "VRMA needs bones that the clip lacks: {missing}; name them in a map, or write .glb"
        )));
    }
    // VRM allows an upper chest only above a chest.
    let mut map = map.clone();
    if map.get(Chest).is_none() {
        map.set(Chest, map.get(UpperChest));
        map.set(UpperChest, None);
    }
    // VRMA may not name the eyes, which follow a gaze.
    let is_allowed = |landmark: Landmark| landmark.is_joint() && ![LeftEye, RightEye].contains(&landmark);
    let mut mapped: Vec<(Landmark, usize)> = map.iter().filter(|&(landmark, _)| is_allowed(landmark)).collect();
    sort::by_key(&mut mapped, |(landmark, _)| landmark.ancestors().count());

    let mut bones: Vec<HumanBone> = Vec::new();
    for (landmark, joint) in mapped {
        let place = |above: Landmark| bones.iter().position(|bone| bone.landmark == above);
        let is_finger = landmark.ancestors().any(|above| [LeftHand, RightHand].contains(&above));
        // A finger's bones must follow each other with no gap.
        if !is_finger || landmark.parent().and_then(place).is_some() {
            bones.push(HumanBone { landmark, joint, parent: landmark.ancestors().find_map(place) });
        }
    }
    Ok(bones)
}

/// The same motion on a skeleton of `bones` that stands on the origin in a T-pose, with no rotations.
fn normalise(clip: &Clip, bones: &[HumanBone], avatar: Option<Vrm>) -> io::Result<Clip> {
    let skeleton = clip.skeleton();
    let to_front = match avatar {
        Some(Vrm::V0) => Quat::from_rotation_y(std::f32::consts::PI),
        None => humanoid::rest_heading(skeleton).conjugate(),
        Some(_) => Quat::IDENTITY,
    };
    let mut standing = skeleton.rest_world();
    match avatar {
        Some(_) => standing.iter_mut().for_each(|joint| *joint = Transform::new(to_front, Vec3::ZERO) * *joint),
        None => skeleton.to_world(&humanoid::t_pose(skeleton), &mut standing),
    }
    let lift = pelvis_above_hips(skeleton, &standing);
    standing[bones[0].joint].translation += lift;
    let offset = |bone: &HumanBone| match bone.parent {
        Some(parent) => standing[bone.joint].translation - standing[bones[parent].joint].translation,
        None if avatar.is_some() && standing[bone.joint].translation.y > 0.0 => {
            Vec3::Y * standing[bone.joint].translation.y
        }
        None => Vec3::Y * hips_height(clip, &standing, bone.joint),
    };
    let joint =
        |bone: &HumanBone| Joint::new(bone.landmark.name(), bone.parent, Transform::from_translation(offset(bone)));
    let joints: Vec<Joint> = bones.iter().map(joint).collect();

    let (mut world, mut poses) = (standing.clone(), Vec::with_capacity(clip.frame_count() * bones.len()));
    for pose in clip.poses() {
        skeleton.to_world(pose, &mut world);
        let turn = |bone: &HumanBone| world[bone.joint].rotation * standing[bone.joint].rotation.conjugate();
        poses.extend(bones.iter().zip(&joints).map(|(bone, joint)| match bone.parent {
            Some(parent) => {
                Transform::new((turn(&bones[parent]).conjugate() * turn(bone)).normalize(), joint.rest.translation)
            }
            None => {
                let pelvis = world[bone.joint].translation + turn(bone) * lift;
                Transform::new((to_front * turn(bone)).normalize(), to_front * pelvis)
            }
        }));
    }
    let map = bones.iter().enumerate().map(|(joint, bone)| (bone.landmark, joint)).collect();
    Skeleton::new(joints)
        .and_then(|skeleton| clip.on_skeleton(skeleton.with_humanoid(&map), poses)?.with_curves(Curves::new()))
        .map_err(|error| invalid(format!("the clip cannot be stood in a T-pose: {error}")))
}

/// From hips that lie on the floor to the middle of the hip joints, or else zero. Players divide by the hips' height.
fn pelvis_above_hips(skeleton: &Skeleton, standing: &[Transform]) -> Vec3 {
    let body = skeleton.points(standing);
    let (pelvis, feet) = (body[LeftUpperLeg].midpoint(body[RightUpperLeg]), body[LeftFoot].midpoint(body[RightFoot]));
    let is_low = body[Hips].y - feet.y < LOW_HIPS_SHARE * (pelvis.y - feet.y);
    if is_low { pelvis - body[Hips] } else { Vec3::ZERO }
}

/// The height of the hips above the floor when `standing`, by which a player scales their travel to its avatar.
fn hips_height(clip: &Clip, standing: &[Transform], hips: usize) -> f32 {
    let landmarks = Side::BOTH.into_iter().flat_map(|side| [LeftFoot, LeftToes, LeftToeTip].map(|left| side.of(left)));
    let feet: Vec<usize> = landmarks.filter_map(|landmark| clip.skeleton().humanoid().get(landmark)).collect();
    let lowest = |world: &[Transform]| feet.iter().map(|&foot| world[foot].translation.y).fold(f32::INFINITY, f32::min);
    let legs = standing[hips].translation.y - lowest(standing);
    let is_on_floor = |height: &f32| (-SUNK_SHARE * legs..SOLE_SHARE * legs).contains(height);
    // Most BVH rigs rest with their hips at the origin. Then only the motion shows how thick the soles are.
    let in_motion = || {
        let heights = (0..clip.frame_count()).map(|frame| lowest(&clip.world_pose(frame)));
        stats::quantile(&mut heights.filter(is_on_floor).collect::<Vec<_>>(), PLANTED_QUANTILE)
    };
    legs + Some(lowest(standing)).filter(is_on_floor).or_else(in_motion).unwrap_or(0.0)
}

/// VRM 1 starts Unity's names in lower case, and counts the thumb from its metacarpal.
fn vrm_name(landmark: Landmark) -> String {
    let name =
        landmark.name().replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
    name[..1].to_lowercase() + &name[1..]
}
