//! A document's morph targets and VRM expressions, by name.

use std::collections::HashSet;

use posewright_core::face;
use serde_json::Value;

use super::container::{list, name_of, whole};
use super::vrm;

/// One morph target of one node, and its weight when a curve is at 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bind {
    pub node: usize,
    pub target: usize,
    pub share: f32,
}

/// The names of the expressions, and then of the morph targets, each once.
pub(super) fn names(json: &Value) -> Vec<String> {
    let targets = (0..list(&json["meshes"]).len()).flat_map(|mesh| target_names(json, mesh));
    let mut seen = HashSet::new();
    let expressions = expressions(json).into_iter().map(|(name, _)| name.to_owned());
    expressions.chain(targets).filter(|name| seen.insert(name.clone())).collect()
}

/// A name for each of a mesh's targets. Older VRM exporters put them on the primitives.
fn target_names(json: &Value, index: usize) -> Vec<String> {
    let mesh = &json["meshes"][index];
    let primitive = &mesh["primitives"][0];
    let name = |target: usize| {
        let stated = [mesh, primitive].into_iter().find_map(|owner| owner["extras"]["targetNames"][target].as_str());
        let mesh_name = || name_of(mesh).map_or_else(|| format!("Mesh{index}"), String::from);
        stated.map_or_else(|| format!("{}.{target}", mesh_name()), String::from)
    };
    (0..list(&primitive["targets"]).len()).map(name).collect()
}

/// The name of each of a node's morph targets, and its weight at rest.
pub(crate) fn targets_of(json: &Value, node: usize) -> Vec<(String, f32)> {
    let node = &json["nodes"][node];
    let Some(mesh) = whole(&node["mesh"]) else { return Vec::new() };
    let at_rest = node.get("weights").unwrap_or(&json["meshes"][mesh]["weights"]);
    let weights = (0..).map(|target| at_rest[target].as_f64().unwrap_or(0.0) as f32);
    target_names(json, mesh).into_iter().zip(weights).collect()
}

/// The expressions of a VRM of either version, or of a VRMA.
pub(super) fn expressions(json: &Value) -> Vec<(&str, &Value)> {
    let Some((_, extension)) = vrm::extension(json) else { return Vec::new() };
    let groups = list(&extension["blendShapeMaster"]["blendShapeGroups"]).iter();
    let named = groups.filter_map(|group| Some((name_of(group).or(group["presetName"].as_str())?, group)));
    named.chain(vrm::expressions(extension)).collect()
}

/// What a document can show, looked up by the names of a clip's curves.
pub(crate) struct Morphs {
    /// Expressions come first. One of VRM 0.x is there under its preset's name too.
    names: Vec<String>,
    binds: Vec<Vec<Bind>>,
    expressions: usize,
}

impl Morphs {
    pub fn of(json: &Value) -> Self {
        let nodes = list(&json["nodes"]);
        let mut entries: Vec<(String, Vec<Bind>)> = Vec::new();
        for (name, expression) in expressions(json) {
            let bind = |bind: &Value, node: usize, full: f64| {
                Some(Bind { node, target: whole(&bind["index"])?, share: (bind["weight"].as_f64()? / full) as f32 })
            };
            let new = list(&expression["morphTargetBinds"]).iter();
            let mut binds: Vec<Bind> = new.filter_map(|new| bind(new, whole(&new["node"])?, 1.0)).collect();
            // VRM 0.x binds a mesh, in percent.
            for old in list(&expression["binds"]) {
                let showing = (0..nodes.len()).filter(|&node| whole(&nodes[node]["mesh"]) == whole(&old["mesh"]));
                binds.extend(showing.filter_map(|node| bind(old, node, 100.0)));
            }
            let preset = expression["presetName"].as_str().and_then(face::preset);
            entries.extend(preset.into_iter().chain([name]).map(|name| (name.to_owned(), binds.clone())));
        }
        let expressions = entries.len();
        for node in 0..nodes.len() {
            for (target, (name, _)) in targets_of(json, node).into_iter().enumerate() {
                let bind = Bind { node, target, share: 1.0 };
                match entries[expressions..].iter_mut().find(|entry| entry.0 == name) {
                    Some((_, binds)) => binds.push(bind),
                    None => entries.push((name, vec![bind])),
                }
            }
        }
        let (names, binds) = entries.into_iter().unzip();
        Self { names, binds, expressions }
    }

    /// The targets that show a curve called `name`.
    pub fn binds(&self, name: &str) -> Vec<Bind> {
        let shared = |(entry, share): (usize, f32)| {
            self.binds[entry].iter().map(move |bind| Bind { share: bind.share * share, ..*bind })
        };
        face::counterparts(name, &self.names).into_iter().flat_map(shared).collect()
    }

    /// Whether a curve called `name` goes to the targets of that very name, and so is read back as it was.
    pub fn has_target(&self, name: &str) -> bool {
        self.names.iter().position(|own| own == name).is_some_and(|entry| entry >= self.expressions)
    }

    /// The expression of this name in any case, if that is no preset's.
    pub fn custom(&self, name: &str) -> Option<&str> {
        let own = self.names[..self.expressions].iter().find(|own| own.eq_ignore_ascii_case(name))?;
        (!face::is_preset(own) && (face::preset(own).is_some() || self.preset(own).is_none())).then_some(own)
    }

    /// The VRM preset that moves just what a curve called `name` does.
    pub fn preset(&self, name: &str) -> Option<&'static str> {
        let binds = self.binds(name);
        let mut alike = (0..self.expressions).filter(|&entry| !binds.is_empty() && self.binds[entry] == binds);
        alike.find_map(|entry| face::preset(&self.names[entry]))
    }
}
