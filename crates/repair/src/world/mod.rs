//! Puts a sensor's points in the world: in metres, level, on the floor and facing +Z.
//!
//! There are two stages. Before repair, a [`SensorSpace`] undoes the sensor's unit, axes and tilt. After it, on a body
//! whose feet can be believed, [`ground`] removes the floor's drift and gives back travel that the sensor left out.

mod floor;
mod gravity;
pub(crate) mod ground;
mod handedness;
mod live;
mod placement;
mod size;
mod space;
mod support;
mod travel;
mod upright;

pub(crate) use live::LivePlacement;
pub(crate) use placement::Placement;
pub(crate) use space::SensorSpace;
pub(crate) use support::{Stance, shows_body};
