//! Taking a document's animations out, with the accessors and buffer views that only they used.

use serde_json::Value;

use crate::gltf::{list, whole};

/// How the names start of extensions that refer to no accessor or buffer view, or only in ways that are followed here.
const UNDERSTOOD: &[&str] = &[
    "VRM",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_punctual",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];

type Visit<'a> = &'a mut dyn FnMut(&mut Value);

/// The bytes stay in the buffers until those are packed.
pub(super) fn drop_animations(json: &mut Value) {
    let Some(animations) = json.as_object_mut().and_then(|top| top.shift_remove("animations")) else { return };
    let samplers = list(&animations).iter().flat_map(|animation| list(&animation["samplers"]));
    let accessors = samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]).filter_map(whole).collect();
    let mut views = Vec::new();
    for mut accessor in remove_unused(json, "accessors", accessors, each_accessor_use) {
        each_view_use(&mut accessor, &mut |view| views.extend(whole(view)));
    }
    remove_unused(json, "bufferViews", views, each_view_use);

    for key in ["extensionsUsed", "extensionsRequired"] {
        let Some(Value::Array(names)) = json.get_mut(key) else { continue };
        names.retain(|name| name != "KHR_animation_pointer");
        if names.is_empty() {
            json.as_object_mut().and_then(|top| top.shift_remove(key));
        }
    }
}

/// Removes and returns those `candidates` of a top-level list that nothing uses, and renumbers the uses of the rest.
fn remove_unused(json: &mut Value, key: &str, candidates: Vec<usize>, each_use: fn(&mut Value, Visit)) -> Vec<Value> {
    let count = list(&json[key]).len();
    let fixed = fixed_below(json, count, false);
    let mut keep = vec![true; count];
    candidates.into_iter().filter(|at| (fixed..count).contains(at)).for_each(|at| keep[at] = false);
    let within = |used: &Value| whole(used).filter(|&at| at < count);
    each_use(json, &mut |used| within(used).into_iter().for_each(|at| keep[at] = true));

    let Some(Value::Array(items)) = json.get_mut(key) else { return Vec::new() };
    let (mut removed, mut places) = (Vec::new(), Vec::with_capacity(count));
    for (item, keep) in std::mem::take(items).into_iter().zip(keep) {
        places.push(items.len());
        if keep { items.push(item) } else { removed.push(item) }
    }
    each_use(json, &mut |used| within(used).into_iter().for_each(|at| *used = places[at].into()));
    removed
}

/// How many items at the start of a list of `count` must stay: any whole number in a foreign extension may be an index.
fn fixed_below(value: &Value, count: usize, is_foreign: bool) -> usize {
    let in_member = |(key, member): (&String, &Value)| match member.as_object().filter(|_| key == "extensions") {
        Some(extensions) => {
            let is_understood = |name: &str| UNDERSTOOD.iter().any(|start| name.starts_with(start));
            let each =
                extensions.iter().map(|(name, body)| fixed_below(body, count, is_foreign || !is_understood(name)));
            each.max().unwrap_or(0)
        }
        None => fixed_below(member, count, is_foreign),
    };
    match value {
        Value::Object(members) => members.iter().map(in_member).max().unwrap_or(0),
        Value::Array(items) => items.iter().map(|item| fixed_below(item, count, is_foreign)).max().unwrap_or(0),
        _ => whole(value).filter(|&at| is_foreign && at < count).map_or(0, |at| at + 1),
    }
}

fn each_accessor_use(json: &mut Value, visit: Visit) {
    const USES: [&[&str]; 5] = [
        &["meshes", "*", "primitives", "*", "attributes", "*"],
        &["meshes", "*", "primitives", "*", "targets", "*", "*"],
        &["meshes", "*", "primitives", "*", "indices"],
        &["skins", "*", "inverseBindMatrices"],
        &["nodes", "*", "extensions", "EXT_mesh_gpu_instancing", "attributes", "*"],
    ];
    USES.iter().for_each(|path| each_at(json, path, visit));
}

/// Visits what lies at `path`, in which `*` stands for every member or item.
fn each_at(value: &mut Value, path: &[&str], visit: Visit) {
    match (path, value) {
        ([], value) => visit(value),
        (["*", rest @ ..], Value::Array(items)) => items.iter_mut().for_each(|item| each_at(item, rest, visit)),
        (["*", rest @ ..], Value::Object(members)) => members.values_mut().for_each(|item| each_at(item, rest, visit)),
        ([key, rest @ ..], value) => value.get_mut(key).into_iter().for_each(|item| each_at(item, rest, visit)),
    }
}

fn each_view_use(value: &mut Value, visit: Visit) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_view_use(item, visit)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| match key.as_str() {
            "bufferView" => visit(member),
            "extras" => {}
            _ => each_view_use(member, visit),
        }),
        _ => {}
    }
}
