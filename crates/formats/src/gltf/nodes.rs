//! A document's nodes, checked to be trees.

use glam::{Mat4, Quat, Vec3, Vec4};
use posewright_core::limits;
use serde_json::Value;

use super::container::{damaged, item, list, name_of, numbers, whole};
use super::scale::Trs;
use crate::{Result, check_limit};

/// Every list but `order` has one entry for each node.
pub(super) struct Nodes<'a> {
    pub json: &'a [Value],
    pub parents: Vec<Option<usize>>,
    /// Depth first, with children in the file's order.
    pub order: Vec<usize>,
    pub rest: Vec<Trs>,
    /// Whether it is in the scene that the file opens with. In a file with no scene, all are.
    pub shown: Vec<bool>,
}

impl<'a> Nodes<'a> {
    pub fn read(document: &'a Value) -> Result<Self> {
        let json = list(&document["nodes"]);
        let (mut parents, mut children) = (vec![None; json.len()], vec![Vec::new(); json.len()]);
        for (parent, node) in json.iter().enumerate() {
            for child in list(&node["children"]) {
                let child = item(document, "nodes", child)?.0;
                match parents[child].replace(parent) {
                    None => children[parent].push(child),
                    Some(other) if other == parent => {}
                    Some(_) => return Err(damaged(format!("node `{}` has two parents", name(json, child)))),
                }
            }
        }
        let order = depth_first(&parents, &children)?;
        if order.len() < json.len() {
            return Err(damaged("the nodes form a loop, in which one is its own ancestor"));
        }
        let unusable = |node| damaged(format!("node `{}` has a transform that is not usable", name(json, node)));
        let rest = (0..json.len()).map(|node| transform(&json[node]).ok_or_else(|| unusable(node)));
        let rest = rest.collect::<Result<_, _>>()?;

        let roots = list(&document["scenes"][whole(&document["scene"]).unwrap_or(0)]["nodes"]);
        let mut shown = vec![roots.is_empty(); json.len()];
        for root in roots {
            shown[item(document, "nodes", root)?.0] = true;
        }
        for &node in &order {
            shown[node] |= parents[node].is_some_and(|parent| shown[parent]);
        }
        Ok(Self { json, parents, order, rest, shown })
    }

    pub fn name(&self, node: usize) -> String {
        name(self.json, node)
    }

    /// Each node's matrix at rest, in metres. `unit` is in metres.
    pub fn world(&self, unit: f32) -> Vec<Mat4> {
        let top = Mat4::from_scale(Vec3::splat(unit));
        let mut world = vec![top; self.json.len()];
        for &node in &self.order {
            world[node] = self.parents[node].map_or(top, |parent| world[parent]) * self.rest[node].matrix();
        }
        world
    }
}

fn name(nodes: &[Value], node: usize) -> String {
    name_of(&nodes[node]).map_or_else(|| format!("Node{node}"), String::from)
}

/// Nodes in a loop hang from no root, and so are left out.
fn depth_first(parents: &[Option<usize>], children: &[Vec<usize>]) -> Result<Vec<usize>> {
    let roots = (0..parents.len()).rev().filter(|&node| parents[node].is_none());
    let (mut pending, mut order): (Vec<_>, _) = (roots.map(|root| (root, 1)).collect(), Vec::new());
    while let Some((node, depth)) = pending.pop() {
        check_limit("nested nodes", depth, limits::DEPTH)?;
        order.push(node);
        pending.extend(children[node].iter().rev().map(|&child| (child, depth + 1)));
    }
    Ok(order)
}

fn transform(node: &Value) -> Option<Trs> {
    let mut own = Trs::IDENTITY;
    let stated = |key: &str| node.get(key).filter(|value| !value.is_null());
    if let Some(matrix) = stated("matrix") {
        let matrix = Mat4::from_cols_array(&numbers(matrix)?);
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // A scale of zero leaves no rotation to recover.
        own = Trs { translation, rotation: unit_rotation(rotation.into()).unwrap_or(Quat::IDENTITY), scale };
    }
    if let Some(translation) = stated("translation") {
        own.translation = numbers(translation)?.into();
    }
    if let Some(rotation) = stated("rotation") {
        own.rotation = unit_rotation(numbers(rotation)?.into())?;
    }
    if let Some(scale) = stated("scale") {
        own.scale = numbers(scale)?.into();
    }
    Some(own)
}

/// Four numbers as a rotation, unless they have no length.
pub(super) fn unit_rotation(numbers: Vec4) -> Option<Quat> {
    numbers.try_normalize().map(Quat::from_vec4)
}
