//! The paper's two characters, with their skins and their rigs.

mod kit;
mod robot;
mod squid;

use glam::Vec3;
use posewright_core::{Mesh, ModelError, Skeleton};

/// A character that is built in.
#[derive(Debug, Clone)]
pub struct Creature {
    /// Its skeleton, in metres.
    pub skeleton: Skeleton,
    /// Its skin: a mesh for each colour.
    pub meshes: Vec<Mesh>,
    /// Its morph targets: a name and, for each mesh, how far each vertex moves at weight 1.
    pub morphs: Vec<(String, Vec<Vec<Vec3>>)>,
    /// Its rig, as TOML.
    pub rig: &'static str,
}

impl Creature {
    /// The names of all of them.
    pub const NAMES: &'static [&'static str] = &["robot", "squid"];

    /// Builds the one called `name`, if there is one.
    pub fn named(name: &str) -> Result<Option<Self>, ModelError> {
        match name {
            "robot" => robot::build().map(Some),
            "squid" => squid::build().map(Some),
            _ => Ok(None),
        }
    }
}
