//! Keys that belong to a performance, whatever earlier steps make of it.

use std::sync::Arc;

use posewright_core::{Quat, Skeleton, Vec3, humanoid};
use posewright_edit::{Falloff, ReachKey, RetimeKey, WarpKeys};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Operation};
use super::check::span;
use super::outcome::Outcome;
use super::warp::{Keys, Warp};
use crate::Error;

/// Moves a joint by IK.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Nudge {
    /// The joint, by its own name or its humanoid one.
    pub joint: String,
    /// Seconds in the source.
    pub time: f64,
    /// The joint is held in its new place until then.
    pub until: Option<f64>,
    /// From where the joint would be, in metres at the performer's size, along [`Adjust::axes`].
    pub offset: [f64; 3],
}

/// Makes a moment happen earlier or later.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Shift {
    /// Seconds in the source.
    pub from: f64,
    /// When it is to happen, on the same clock.
    pub to: f64,
}

/// A warp whose keys go along when an earlier step trims the motion, or changes its size or its character.
///
/// A key on a moment that has been trimmed away is passed over.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Adjust {
    /// The seconds over which a key's change comes and goes. The default is one.
    pub falloff: Option<f64>,
    /// Let planted feet follow the keys.
    pub free_feet: bool,
    /// Joints that are moved.
    pub reach: Vec<Nudge>,
    /// Moments that are moved.
    pub retime: Vec<Shift>,
}

/// The keys of an [`Adjust`] on one clip.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Placed {
    /// In that clip's seconds, and in metres.
    pub keys: WarpKeys,
    /// The place among those of each reach key, unless it is passed over.
    pub reach: Vec<Option<usize>>,
    /// Likewise.
    pub retime: Vec<Option<usize>>,
}

impl Adjust {
    /// The turn about Y into the axes of an offset, in which every humanoid rests facing +Z, a VRM 0 included.
    pub fn axes(skeleton: &Skeleton) -> Quat {
        let has_heading = skeleton.humanoid().missing().is_empty() && humanoid::rests_in_a_pose(skeleton);
        if has_heading { humanoid::rest_heading(skeleton).conjugate() } else { Quat::IDENTITY }
    }

    /// Its keys, on the clip of `input`.
    pub fn placed(&self, input: &Outcome) -> Result<Placed, Error> {
        let (clip, clock, mut placed) = (input.clip()?, input.clock, Placed::default());
        let (skeleton, keys) = (clip.skeleton(), &mut placed.keys);
        keys.falloff = self.falloff.map_or(keys.falloff, Falloff::even);
        keys.plant_feet = !self.free_feet;
        let (slack, end) = (0.5 * clip.frame_time(), clip.duration());
        let kept = |time| Some(clock.to_result(time)).filter(|time| (-slack..=end + slack).contains(time));
        let (mut local, mut world) = (skeleton.rest_local(), skeleton.rest_local());
        for key in &self.reach {
            placed.reach.push(kept(key.time).map(|_| keys.reach.len()));
            let Some(time) = kept(key.time).map(|time| time.clamp(0.0, end)) else { continue };
            let lacking = || Error::usage(format!("a key moves `{}`, which this body lacks; remove it", key.joint));
            let joint = skeleton.find(&key.joint).ok_or_else(lacking)?;
            clip.sample(time, &mut local);
            skeleton.to_world(&local, &mut world);
            let offset = Self::axes(skeleton).conjugate() * Vec3::from(key.offset.map(|along| along as f32));
            let position = world[joint].translation + offset * clock.size;
            let mut reach = ReachKey::new(time, &key.joint, position.as_dvec3().into());
            reach.until = key.until.map(|until| clock.to_result(until).clamp(time, end));
            keys.reach.push(reach);
        }
        for key in &self.retime {
            // The first frame cannot move, and nothing can come before it.
            let to = clock.to_result(key.to);
            let from = kept(key.from).filter(|from| from.min(to) > slack);
            placed.retime.push(from.map(|_| keys.retime.len()));
            keys.retime.extend(from.map(|from| RetimeKey::new(from.min(end), to)));
        }
        Ok(placed)
    }
}

impl Operation for Adjust {
    fn check(&self) -> Result<(), Error> {
        self.reach.iter().try_for_each(|key| span(Some(key.time), key.until))
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        Warp::from(Keys::Given(self.placed(input)?.keys)).apply(input, assets)
    }
}
