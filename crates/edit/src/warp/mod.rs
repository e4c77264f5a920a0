//! Motion warping: a smooth change that meets a few keys and keeps the motion's detail.
//!
//! The clip is retimed (`retime`), and each joint's curves are scaled and offset (`layers`). Reach keys are then solved
//! together over space and time (`reach`, `spacetime`), and planted feet are put back (`feet`).

mod borrow;
mod chain;
mod curve;
mod entry;
mod feet;
mod keys;
mod layers;
mod outcome;
mod poses;
mod reach;
mod retime;
mod spacetime;
mod swing;
mod text;
mod timeline;
mod version;

use std::collections::BTreeMap;

use posewright_core::{Clip, sort};
use posewright_motion::contact::Footprints;

pub use entry::{KeyEntry, KeyKind};
pub use keys::{
    Falloff, OffsetAxes, OffsetKey, PoseBy, PoseKey, ReachKey, ReleaseKey, RetimeKey, ScaleAbout, ScaleKey, WarpKeys,
};
pub use outcome::{KeyResidual, Warped};
pub use retime::TimeMap;

use crate::EditError;
use crate::lifted::without_contacts;
use poses::Poses;
use timeline::KeyTiming;

/// Warps `clip` to meet `keys`. `clips` holds the clips that pose keys name.
///
/// A key that cannot be met is no error: the result comes as near as it can, and says by how much it misses.
pub fn warp(clip: &Clip, keys: &WarpKeys, clips: &BTreeMap<String, Clip>) -> Result<Warped, EditError> {
    let (time_map, frame_time) = (TimeMap::new(clip, &keys.retime)?, clip.frame_time());
    let timeline = KeyTiming { clip, map: &time_map, falloff: keys.falloff };
    let mut poses = Poses { skeleton: clip.skeleton(), frame_time, local: time_map.poses(clip) };
    let mut reaches = reach::check(&poses, &keys.reach, &timeline)?;
    let releases = feet::releases(&keys.release, &timeline)?;
    let may_move_feet = keys.scale.len() + keys.pose.len() + keys.offset.len() > 0
        || reaches.iter().any(|key| key.moves_a_foot(clip.skeleton()));
    let feet = (keys.plant_feet && may_move_feet).then(|| feet::planter(clip, &time_map)).flatten();
    let planting = feet.as_ref().map(|feet| (feet, poses.local.clone()));

    let keyed_poses = layers::apply(&mut poses, keys, clips, &timeline)?;
    reach::apply(&mut poses, reaches.iter_mut().filter(|key| key.chain.leg.is_none()).collect(), None);
    let freed = |side: usize, frame: usize| feet::freedom(&releases[side], frame);
    let slip = planting.map(|(feet, source)| feet.plant(&source, &mut poses.local, Footprints::FollowHips, &freed));
    reach::apply(&mut poses, reaches.iter_mut().filter(|key| key.chain.leg.is_some()).collect(), feet.as_ref());

    let source_time = |frame: usize| time_map.to_source(frame as f64 * frame_time);
    let warped = crate::keep_possible(&[clip], clip.retimed(frame_time, poses.local, source_time)?)?;
    poses.local = warped.all_poses().to_vec();

    let retimed = keys.retime.iter().enumerate().map(|(index, key)| {
        KeyResidual::new(KeyEntry::new(KeyKind::Retime, index), time_map.to_result(key.from), 0.0, 0.0)
    });
    let mut residuals: Vec<KeyResidual> = retimed.collect();
    residuals.extend(keyed_poses.iter().map(|keyed| KeyResidual::of_pose(keyed, &poses)));
    residuals.extend(reaches.iter().map(|key| KeyResidual::of_reach(key, &poses)));
    sort::by_key(&mut residuals, |residual| residual.entry.kind as u8);
    let (notes, foot_slip) = (outcome::warnings(&residuals, slip, frame_time), slip.map_or(0.0, |slip| slip.metres));
    let lifted = [0, 1].map(|side| {
        let reached = reaches.iter().filter(|key| key.chain.leg == Some(side)).map(|key| key.span);
        feet::lifted(feet.as_ref(), side, &releases[side], reached, poses.count())
    });
    let clip = without_contacts(warped, &|side, frame| lifted[side].contains(frame));
    Ok(Warped { clip, residuals, foot_slip, time_map, notes })
}
