//! The integration tests of the puppet.

mod bare_hand;
mod hand_kit;
mod marked_hand;
mod rigs;
mod tracking;
