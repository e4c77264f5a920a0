//! The performer's body: its measurements, and the joints that the sensor lacks.

mod derive;
mod face;
mod foot;
mod gauge;
mod hand;
mod measurements;
mod proportions;

pub(crate) use derive::derive_torso;
pub(crate) use gauge::Gauge;
pub(crate) use hand::{Evidence, FINGERS, Palm, finger_direction, on_side};
pub(crate) use proportions::{ADULT_SHOULDERS, ADULT_TRUNK, Proportions, carrier};
