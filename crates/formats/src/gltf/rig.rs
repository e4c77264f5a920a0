//! Which nodes are joints. The answer is the same whichever clip is read.

use posewright_core::{Joint, Skeleton};
use serde_json::Value;

use super::container::{item, list};
use super::curve::TargetPath;
use super::nodes::Nodes;
use super::scale::Baking;
use super::source::GltfDocument;
use super::{animation, vrm};
use crate::{FormatError, FormatErrorKind, Result, joints};

/// For each node, whether any clip moves it.
pub(super) fn animated(json: &Value) -> Vec<bool> {
    let mut animated = vec![false; list(&json["nodes"]).len()];
    let channels = list(&json["animations"]).iter().flat_map(|clip| list(&clip["channels"]));
    for (node, _) in channels.filter_map(animation::target).filter(|&(_, path)| path != TargetPath::Weights) {
        if let Some(animated) = animated.get_mut(node) {
            *animated = true;
        }
    }
    animated
}

/// The nodes that become joints, parents first.
pub(super) fn choose(json: &Value, nodes: &Nodes, animated: &[bool]) -> Result<Vec<usize>> {
    let mut is_joint = bones(json, nodes)?;
    let has_bones = is_joint.contains(&true);
    if !has_bones && !animated.contains(&true) && nodes.parents.iter().all(Option::is_none) {
        let (cause, remedy) = ("the file has no skeleton and no animation", "export it with its armature");
        return Err(FormatError::new(FormatErrorKind::NotMotion, cause, remedy));
    }
    let has_mesh = |node: usize| nodes.json[node].get("mesh").is_some();
    let is_prop = |node: usize| {
        let node = &nodes.json[node];
        node.get("camera").is_some() || node["extensions"].get("KHR_lights_punctual").is_some()
    };
    let mut carries_mesh = vec![false; is_joint.len()];
    for &node in nodes.order.iter().rev() {
        carries_mesh[node] |= has_mesh(node) && nodes.json[node].get("skin").is_none();
        if let Some(parent) = nodes.parents[node] {
            carries_mesh[parent] |= carries_mesh[node];
        }
    }
    let controls = vrm::control_nodes(json);
    for &node in nodes.order.iter().filter(|&&node| nodes.shown[node] && !is_prop(node) && !controls.contains(&node)) {
        // Skins leave out bones that move no vertex, such as the tips of fingers and toes.
        let hangs_from_joint = nodes.parents[node].map_or(!has_bones, |parent| is_joint[parent]);
        let is_part = !has_bones && (animated[node] || nodes.parents[node].is_none());
        is_joint[node] |= is_part || (hangs_from_joint && !has_mesh(node)) || (animated[node] && carries_mesh[node]);
        is_joint[node] |= !has_bones && !list(&nodes.json[node]["children"]).is_empty();
    }
    for &node in nodes.order.iter().rev() {
        if let Some(parent) = nodes.parents[node] {
            is_joint[parent] |= is_joint[node];
        }
    }
    let chosen: Vec<usize> = nodes.order.iter().copied().filter(|&node| is_joint[node]).collect();
    joints::check_size(chosen.len(), 1)?;
    Ok(chosen)
}

/// For each node, whether a skin or a humanoid table lists it. Another scene's skins count only if there are no others.
fn bones(json: &Value, nodes: &Nodes) -> Result<Vec<bool>> {
    let (mut shown, mut all) = (vec![false; nodes.json.len()], vec![false; nodes.json.len()]);
    let mut worn = vec![false; list(&json["skins"]).len()];
    for (node, _) in nodes.json.iter().zip(&nodes.shown).filter(|&(node, &shown)| shown && node.get("skin").is_some()) {
        worn[item(json, "skins", &node["skin"])?.0] = true;
    }
    for (skin, worn) in list(&json["skins"]).iter().zip(worn) {
        for joint in list(&skin["joints"]) {
            let node = item(json, "nodes", joint)?.0;
            all[node] = true;
            shown[node] |= worn || nodes.shown[node];
        }
    }
    let mut bones = if shown.contains(&true) { shown } else { all };
    for (_, node) in vrm::human_bones(json)? {
        bones[node] = true;
    }
    Ok(bones)
}

/// The skeleton at rest, under the humanoid table of a VRM if there is one.
pub(super) fn skeleton(source: &GltfDocument, mut names: Vec<String>, animated: &[bool]) -> Result<Skeleton> {
    let joint_of = source.joints_by_node();
    let table = vrm::human_bones(&source.json)?.into_iter().filter_map(|(bone, node)| Some((bone, joint_of[node]?)));
    let table: posewright_core::HumanoidMap = table.collect();

    let mut is_end = vec![true; names.len()];
    for (joint, &parent) in source.parents.iter().enumerate() {
        let named_so = parent.is_some_and(|parent| names[joint].strip_suffix("_End") == Some(&names[parent]));
        is_end[joint] = named_so && !animated[source.nodes[joint]] && table.landmark_of(joint).is_none();
        if let Some(parent) = parent {
            is_end[parent] = false;
        }
    }
    joints::make_unique(&mut names, &|joint| is_end[joint]);
    let mut baking = Baking::new(&source.parents, source.unit);
    let joint = |(index, name): (usize, String)| {
        let mut joint = Joint::new(name, source.parents[index], baking.bake(index, &source.rest[index]));
        joint.is_end = is_end[index];
        joint
    };
    let joints = names.into_iter().enumerate().map(joint).collect();
    Ok(vrm::under_table(Skeleton::new(joints)?, table))
}
