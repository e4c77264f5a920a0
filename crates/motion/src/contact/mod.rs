//! Finds when feet are planted, and plants them.
//!
//! [`contacts`] is the one finder, and [`Legs`] the one way in which a skeleton's feet are brought to their places.
//! What differs between users is where those places come from:
//!
//! - [`plant`] and [`LivePlanter`] hold captured feet still and keep them out of the floor;
//! - [`cancel_slip`] has them move as they should, when that is known but not where they stand;
//! - [`Replanter`] puts them where they were before an edit.
//!
//! Y is roughly up. The floor is never taken to be at zero: it is wherever the feet have stood nearby.

mod find;
mod foot;
mod hold;
mod legs;
mod live;
mod replant;

pub use find::{FootContacts, contacts, stances};
pub use foot::{Foot, Goal, Settings, Trust};
pub use hold::{HoldTimes, cancel_slip, plant, reach_goals};
pub use legs::Legs;
pub use live::LivePlanter;
pub use replant::{Footprints, Replanter, Slip};
