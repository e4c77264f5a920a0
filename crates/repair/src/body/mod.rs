//! The performer's body: its measurements, and the joints that the sensor lacks.

mod derive;
mod estimator;
mod face;
mod foot;
mod hand;
mod measurements;
mod proportions;

pub(crate) use derive::derive_torso;
pub(crate) use estimator::BodyEstimator;
pub(crate) use hand::{FINGERS, Palm, PalmSource, finger_direction, on_side};
pub(crate) use proportions::{ADULT_SHOULDERS, ADULT_TRUNK, Proportions, carrier};
