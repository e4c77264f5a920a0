//! Motion warping, and its keys files.

use std::collections::BTreeMap;
use std::path::Path;

use posewright_core::Clip;
use posewright_edit::{KeyEntry, KeyKind, WarpKeys, Warped};

use crate::input::{load_clip, read_settings};
use crate::output::write_whole;
use crate::{Error, ErrorKind};

/// Reads a TOML file of warp keys. [`WarpKeys::from_toml`] reads the same from text.
pub fn load_warp_keys(path: impl AsRef<Path>) -> Result<WarpKeys, Error> {
    let path = path.as_ref();
    WarpKeys::from_toml(&read_settings(path)?).map_err(|error| Error::from(error).in_file(path))
}

/// Writes warp keys as TOML.
pub fn save_warp_keys(keys: &WarpKeys, path: impl AsRef<Path>) -> Result<(), Error> {
    write_whole(path.as_ref(), |out| out.write_all(keys.to_toml().as_bytes()))
}

/// Reads the clips that pose keys name, for [`warp`]. Their paths start from `folder`, which is the keys file's.
///
/// Points are solved to a skeleton. A key may name any file, so keys from a stranger should not come here.
pub fn load_pose_clips(keys: &WarpKeys, folder: impl AsRef<Path>) -> Result<BTreeMap<String, Clip>, Error> {
    let mut clips = BTreeMap::new();
    for (index, key) in keys.pose.iter().enumerate() {
        let Some(name) = key.clip.as_ref().filter(|name| !clips.contains_key(*name)) else { continue };
        let clip = load_clip(&folder.as_ref().join(name), &Default::default());
        let blame = |error| Error::new(ErrorKind::Input, format!("{}: {error}", KeyEntry::new(KeyKind::Pose, index)));
        clips.insert(name.clone(), clip.map_err(blame)?);
    }
    Ok(clips)
}

/// Changes `clip` smoothly to meet `keys`, keeping its detail and its planted feet.
///
/// `pose_clips` holds the clips that pose keys name; no file is read. A key that cannot be met is no error: the result
/// comes as near as it can, and says by how much it misses.
///
/// ```no_run
/// # fn edit(clip: &posewright::Clip) -> Result<(), posewright::Error> {
/// let mut keys = posewright::WarpKeys::default();
/// keys.reach.push(posewright::ReachKey::hold(2.0, 3.0, "RightHand"));
/// let warped = posewright::warp(clip, &keys, &Default::default())?;
/// posewright::save_clip(&warped.clip, "held.bvh")
/// # }
/// ```
pub fn warp(clip: &Clip, keys: &WarpKeys, pose_clips: &BTreeMap<String, Clip>) -> Result<Warped, Error> {
    Ok(posewright_edit::warp(clip, keys, pose_clips)?)
}
