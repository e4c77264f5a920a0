//! From a file's bytes to a character and one of its clips.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use posewright_core::{Axis, CharacterDocument, FileSpace, Mesh, Note, Remedy, Setting, Skeleton};
use serde_json::Value;

use super::container::{self, list, name_of};
use super::morphs::{Bind, Morphs, targets_of};
use super::nodes::Nodes;
use super::resources::Resources;
use super::source::{GltfDocument, Vrm};
use super::{animation, bind, rig, vrm};
use crate::{Character, Format, Loaded, ReadOptions, Result, clip_choice};

/// Reads glTF in any dialect. Without its `path`, a file can refer to no other.
pub(crate) fn read(bytes: &[u8], path: Option<&Path>, format: Format, options: &ReadOptions) -> Result<Loaded> {
    let ((json, chunks), mut notes) = (container::open(bytes)?, Vec::new());
    container::note_extensions(&json, &mut notes);
    let (tree, animated) = (Nodes::read(&json)?, rig::animated(&json));
    let nodes = rig::choose(&json, &tree, &animated)?;
    let joint_at = |node: usize| nodes.iter().position(|&other| other == node);
    let parents = nodes.iter().map(|&node| tree.parents[node].and_then(joint_at)).collect();
    let (names, rest) = nodes.iter().map(|&node| (tree.name(node), tree.rest[node])).unzip();

    let mut resources = Resources::new(path);
    let (buffers, images) = (resources.buffers(&json, chunks.binary)?, resources.images(&json, &mut notes));
    let (unit, vrm) = (options.unit.unwrap_or(1.0), vrm::extension(&json).map(|(kind, _)| kind));
    let world = tree.world(1.0);
    let source = GltfDocument { json, buffers, images, other_chunks: chunks.others, nodes, rest, parents, unit, vrm };
    let skeleton = bind::with_bind_pose(rig::skeleton(&source, names, &animated)?, &source, &world);
    note_options(&skeleton, options, &mut notes);

    let animations = list(&source.json["animations"]);
    let clip_names = clip_names(&source.json);
    let chosen =
        clip_choice::choose(0, &clip_names, options, &mut notes)?.map_or(&Value::Null, |clip| &animations[clip]);
    let space = FileSpace::new(unit, Axis::Y);
    let clip = animation::clip(&source, skeleton.clone(), chosen, options, &mut notes)?.with_file_space(space);

    let character = Character::from_document(skeleton, source).with_clip_names(clip_names).with_file_space(space);
    Ok(Loaded::of_clip(clip.with_character(Some(character))?, notes, format, options))
}

impl CharacterDocument for GltfDocument {
    fn meshes(&self) -> Vec<Mesh> {
        super::meshes::surfaces(self, false).into_iter().map(|surface| surface.0).collect()
    }

    fn has_meshes(&self) -> bool {
        list(&self.json["nodes"]).iter().any(|node| node["mesh"].is_u64())
    }

    fn morph_names(&self) -> Vec<String> {
        super::morphs::names(&self.json)
    }

    fn expression_count(&self) -> usize {
        super::morphs::expressions(&self.json).iter().map(|expression| expression.0).collect::<HashSet<_>>().len()
    }

    fn morphs_for(&self, curves: &[&str]) -> Vec<BTreeMap<String, f32>> {
        let morphs = Morphs::of(&self.json);
        let named = |bind: Bind| Some((targets_of(&self.json, bind.node).into_iter().nth(bind.target)?.0, bind.share));
        let mut shares = vec![BTreeMap::new(); curves.len()];
        for (shares, curve) in shares.iter_mut().zip(curves) {
            shares.extend(morphs.binds(curve).into_iter().filter_map(named));
        }
        shares
    }

    fn is_vrm(&self) -> bool {
        matches!(self.vrm, Some(Vrm::V0 | Vrm::V1))
    }

    fn equals(&self, other: &dyn std::any::Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// The name of each of a document's clips. One with none is called after its number.
pub(crate) fn clip_names(json: &Value) -> Vec<String> {
    let name = |(index, clip)| name_of(clip).map_or_else(|| format!("Clip{}", index + 1), String::from);
    list(&json["animations"]).iter().enumerate().map(name).collect()
}

fn note_options(skeleton: &Skeleton, options: &ReadOptions, notes: &mut Vec<Note>) {
    if options.up.is_some_and(|up| up != Axis::Y) {
        notes.push(Note::warning("glTF is always Y up, so no other axis is used").with(Remedy::LeaveOut(Setting::Up)));
    }
    if let Some(shin) = crate::joints::unbelievable_shin(skeleton).filter(|_| options.unit.is_none()) {
        notes.push(Note::guess(
            format!("glTF is in metres, which makes this figure's shin {shin:.3} m long"),
            Setting::Unit,
        ));
    }
}
