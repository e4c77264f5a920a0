//! What the VRM extensions say of a figure: its bones and its expressions.

use std::collections::HashSet;

use posewright_core::{HumanoidMap, Landmark, Skeleton};
use serde_json::Value;

use super::container::{item, list, whole};
use super::source::Vrm;
use crate::Result;

/// The dialect and its extension.
pub(super) fn extension(json: &Value) -> Option<(Vrm, &Value)> {
    Vrm::ALL.into_iter().find_map(|(kind, name)| Some((kind, json["extensions"].get(name)?)))
}

/// The humanoid table, from landmarks to nodes.
pub(super) fn human_bones(json: &Value) -> Result<Vec<(Landmark, usize)>> {
    let Some((kind, extension)) = extension(json) else { return Ok(Vec::new()) };
    let table = &extension["humanoid"]["humanBones"];
    let listed = list(table).iter().filter_map(|bone| Some((bone["bone"].as_str()?, bone)));
    let bones: Vec<(&str, &Value)> = listed.chain(entries(table)).collect();
    // 1.0 calls the thumb's joints Metacarpal, Proximal and Distal. Its drafts, like 0.x, had Unity's names.
    let renamed = kind != Vrm::V0 && !bones.iter().any(|(name, _)| name.ends_with("ThumbIntermediate"));
    let landmark = |name: &str| {
        let name = if renamed { name.replace("ThumbProximal", "ThumbIntermediate") } else { name.into() };
        let name = name.replace("ThumbMetacarpal", "ThumbProximal");
        Landmark::ALL.iter().copied().find(|landmark| landmark.name().eq_ignore_ascii_case(&name))
    };
    // 0.x marks a bone that the avatar lacks with -1.
    let present = bones.iter().filter(|(_, bone)| whole(&bone["node"]).is_some());
    let known = present.filter_map(|&(name, bone)| Some((landmark(name)?, bone)));
    known.map(|(landmark, bone)| Ok((landmark, item(json, "nodes", &bone["node"])?.0))).collect()
}

/// The skeleton under its file's own table, which keeps the recognised tips that the table has no word for.
pub(super) fn under_table(skeleton: Skeleton, mut table: HumanoidMap) -> Skeleton {
    if table.iter().next().is_none() {
        return skeleton;
    }
    for (landmark, joint) in skeleton.humanoid().iter().filter(|&(landmark, _)| landmark >= Landmark::LeftThumbTip) {
        let bone = landmark.parent().and_then(|parent| table.get(parent));
        if bone.is_some() && bone == skeleton.joints()[joint].parent && table.landmark_of(joint).is_none() {
            table.set(landmark, Some(joint));
        }
    }
    skeleton.with_humanoid(&table)
}

/// The nodes of a VRMA whose curves stand for expressions and gaze, and are no part of the body.
pub(super) fn control_nodes(json: &Value) -> HashSet<usize> {
    let extension = &json["extensions"]["VRMC_vrm_animation"];
    let controls = expressions(extension).map(|(_, expression)| expression).chain([&extension["lookAt"]]);
    controls.filter_map(|control| whole(&control["node"])).collect()
}

/// The expressions of a VRM 1.0 or a VRMA, by name.
pub(super) fn expressions(extension: &Value) -> impl Iterator<Item = (&str, &Value)> {
    ["preset", "custom"].into_iter().flat_map(|group| entries(&extension["expressions"][group]))
}

fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
