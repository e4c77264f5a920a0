//! Posewright turns cheap motion capture into finished character animation.
//!
//! [`load`] reads a file or tracks a video into a [`Motion`]: a [`Take`] of points or a [`Clip`] with a skeleton. [`repair`] makes a
//! clean clip of either, with a [`Report`] of what it did, and [`save_repaired`] writes it in the format that the
//! file's name asks for. [`LiveRepair`] does the same to a stream, frame by frame. [`retarget`] puts a
//! clip on a [`Character`].
//!
//! ```no_run
//! let loaded = posewright::load("take.csv", &Default::default())?;
//! let repaired = posewright::repair(&loaded.motion, &Default::default())?;
//! posewright::save_repaired(&repaired, "take.glb")?;
//! posewright::save_report(&repaired.report, "take.csv", "take.html")?;
//! # Ok::<(), posewright::Error>(())
//! ```
//!
//! Every other operation is a [`step`], and a [`project`] applies steps to files as the command line does.
//!
//! Units are metres, seconds and radians. Space is right-handed with Y up; a body at rest faces +Z with its left at +X.
//! Options structs may gain fields, so start from `default()` and set the ones that you need.

mod angles;
mod blend;
mod character;
mod error;
mod find;
mod footage;
mod frequency;
mod gather;
mod hand;
mod input;
mod library;
mod output;
mod overwrite;
mod own_form;
mod preview;
mod prior;
pub mod project;
mod puppet;
mod repair;
mod reshape;
mod save;
mod scale;
pub mod step;
mod track;
mod warp;

pub use blend::register;
pub use character::{load_character, retarget};
pub use error::{Error, ErrorKind};
pub use find::{cut_hit, find, locate_hit};
pub use hand::{extract_features, load_hand, save_features, save_tracks};
pub use input::{load, load_humanoid_map};
pub use library::open_library;
pub use posewright_core::{
    Clip, Fault, FaultKind, Findings, Frame, Landmark, Note, Points, Quat, Remedy, Report, Setting, Skeleton, Take,
    Transform, Vec3,
};
pub use posewright_edit::{
    BlendGoal, Quantity, ReachKey, Registration, Retargeter, ScaleOptions, Size, WarpKeys, Weights, centre_of_mass,
};
pub use posewright_formats::{Character, Motion, ReadOptions, humanoid_map_text};
pub use posewright_library::Library;
pub use posewright_motion::check::check;
pub use posewright_puppet::{
    BareHands, Feature, Features, Guide, HandLandmarks, HandOptions, MarkedHand, MarkerColours, MarkerTracker, Picture,
    Rig,
};
pub use posewright_repair::{LiveRepair, LiveRigRepair, RepairOptions, Repaired};
pub use puppet::{Puppet, load_puppet};
pub use repair::repair;
pub use save::{save_clip, save_repaired, save_report};
pub use scale::scale;
pub use warp::{load_pose_clips, load_warp_keys, save_warp_keys, warp};

/// What Posewright's own front ends share. It is no part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use posewright_formats::points::text_cell;
    pub use posewright_formats::side_files;
    pub use posewright_render::findings_json;

    pub use crate::angles::{angles, range_row, save_angles, write_ranges};
    pub use crate::frequency::save_spectrum;
    pub use crate::gather::files_under;
    pub use crate::input::{load_bytes, load_people, read_settings};
    pub use crate::library::{build_library, save_library};
    pub use crate::output::{OutputKind, check_output, write_durably, write_whole};
    pub use crate::overwrite::{spare, would_overwrite};
    pub use crate::prior::{fit_prior, open_prior, save_prior};
    pub use crate::puppet::{RecordOptions, propose_rig};
    pub use crate::save::{save, write_clip, write_take};
    pub use crate::track::{is_video, save_landmarks, takes_of, track, tracking_of};
}
