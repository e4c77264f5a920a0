//! Posewright turns cheap motion capture into finished character animation.
//!
//! [`load`] reads a file into a [`Motion`]: a [`Take`] of points or a [`Clip`] with a skeleton. [`repair`] makes a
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
//! Units are metres, seconds and radians. Space is right-handed with Y up; a body at rest faces +Z with its left at +X.
//! Options structs may gain fields, so start from `default()` and set the ones that you need.

mod blend;
mod character;
mod error;
mod find;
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
mod process;
pub mod project;
mod puppet;
mod reshape;
mod save;
mod scale;
pub mod step;
mod video;
mod warp;

pub use blend::{blend, cycle, register, transition};
pub use character::{humanoid_map_text, load_character, load_humanoid_map, retarget};
pub use error::{Error, ErrorKind};
pub use find::{cut_hit, find, locate_hit};
pub use frequency::{filter, save_spectrum, spectrum};
pub use gather::files_under;
pub use hand::{HandReadOptions, LoadedHand, extract_features, load_hand, save_features, save_tracks};
pub use input::{load, load_bytes, load_people};
pub use library::{BuiltLibrary, build_library, open_library, save_library};
pub use output::{OutputKind, check_output};
pub use own_form::save_in_own_form;
pub use posewright_core::{
    Axis, Channels, Clip, Cue, FileSpace, Frame, HumanoidMap, Joint, JointState, Landmark, Measure, ModelError, Note,
    Points, Quat, Remedy, Report, RotationOrder, Run, Segment, Setting, Side, Skeleton, Take, Transform, Vec3, Verdict,
};
pub use posewright_edit::{Bands, CurveKind, CurveSpectrum, FilterOptions, JointChoice, Spectrum};
pub use posewright_edit::{
    Blend, BlendError, BlendGoal, BlendOptions, BlendOutcome, Cycle, CycleOptions, RegisterOptions, Registration,
    SolvedBlend, Transition, TransitionOptions, Weights,
};
pub use posewright_edit::{EditError, RetargetOptions, Retargeted, Retargeter};
pub use posewright_edit::{
    Falloff, KeyEntry, KeyKind, KeyResidual, OffsetAxes, OffsetKey, PoseBy, PoseKey, ReachKey, ReleaseKey, RetimeKey,
    ScaleAbout, ScaleKey, TimeMap, WarpKeys, Warped,
};
pub use posewright_edit::{Quantity, ScaleOptions, Scaled, ScalingLaws, Sex, Size, centre_of_mass};
pub use posewright_formats::LiveLayout;
pub use posewright_formats::{Character, Format, Loaded, Motion, ReadOptions};
pub use posewright_library::{FindOptions, Hit, Library};
pub use posewright_prior::{FitOptions, Prior, PriorError};
pub use posewright_puppet::{
    BareHands, Calibration, Control, Extracted, Feature, Features, Guide, Hand, HandError, HandFeatures, HandLandmarks,
    HandOptions, HandPoints, HandTracks, MarkedHand, MarkerColours, MarkerTracker, Picture, Tips, Vec2,
};
pub use posewright_puppet::{ClipEntry, Layer, Performer, PuppetPose, Rig, RigError};
pub use posewright_render::PreviewOptions;
pub use posewright_repair::{
    Handedness, LivePose, LiveRepair, LiveRigRepair, Method, NearestWeights, RepairError, RepairOptions, Repaired,
    Selection, SolveOptions, Travel,
};
pub use preview::{Figure, save_preview};
pub use prior::{FittedPrior, fit_prior, open_prior, save_prior};
pub use process::{repair, repair_together, repair_with_progress, solve, solve_together};
pub use puppet::{Puppet, RecordOptions, Recording, load_puppet, propose_rig, save_rig};
pub use reshape::{mirror, resample, trim, with_rotation_order};
pub use save::{
    SaveOptions, save, save_clip, save_clip_with, save_repaired, save_repaired_with, save_report, write_clip,
};
pub use scale::{scale, scale_to, standing_height};
pub use warp::{load_pose_clips, load_warp_keys, save_warp_keys, warp};

/// What Posewright's own front ends share. It is no part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use posewright_formats::points::text_cell;
    pub use posewright_formats::side_files;

    pub use crate::input::{is_video, read_settings};
    pub use crate::output::{write_durably, write_whole};
    pub use crate::overwrite::{resolved, spare, would_overwrite};
    pub use crate::video::read_frames as read_video_frames;
}
