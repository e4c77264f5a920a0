//! Which joints of a skeleton are which parts of a human body.

mod body_tree;
mod control_rigs;
mod figure;
mod fingers;
mod from_motion;
mod guess_space;
mod limbs;
mod map;
mod names;
mod recognise;
mod sides;
mod t_pose;
#[cfg(test)]
mod tests;

pub use figure::loose_joints;
pub(crate) use from_motion::learn_t_pose;
pub use from_motion::{rest_heading, rests_in_a_pose};
pub use guess_space::{guess_space, shows_its_unit};
pub use map::{HumanoidMap, REQUIRED};
pub(crate) use recognise::recognise;
pub use sides::sides_by_knees;
pub use t_pose::{t_pose, t_pose_from};
