//! The paper's two characters, with their skins and their rigs.

mod kit;
mod robot;
mod squid;

use posewright_core::{Character, ModelError};

/// A character that is built in.
#[derive(Debug, Clone)]
pub struct Creature {
    /// Its skeleton, and a mesh for each colour.
    pub character: Character,
    /// Its rig, as TOML.
    pub rig: &'static str,
}

impl Creature {
    /// The names of all of them.
    pub const NAMES: &'static [&'static str] = &["robot", "squid"];

    /// Builds the one called `name`, if there is one.
    pub fn named(name: &str) -> Result<Option<Self>, ModelError> {
        match name {
            "robot" => Ok(Some(Self { character: robot::build()?, rig: include_str!("../../rigs/robot.toml") })),
            "squid" => Ok(Some(Self { character: squid::build()?, rig: include_str!("../../rigs/squid.toml") })),
            _ => Ok(None),
        }
    }
}
