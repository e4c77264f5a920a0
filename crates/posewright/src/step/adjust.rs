//! Keys that belong to a performance, whatever earlier steps make of it.

use std::sync::Arc;

use posewright_core::{Quat, Skeleton, Vec3, humanoid};
use posewright_edit::{Falloff, OffsetKey, ReachKey, RetimeKey, TimeMap, WarpKeys};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Operation};
use super::check::span;
use super::outcome::Outcome;
use super::warp::{Keys, Warp};
use crate::Error;

/// The seconds between the keys that carry a change of timing onto a trimmed clip.
const TIMING_STEP: f64 = 0.1;

/// Moves a joint by IK, or turns it.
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
    #[serde(default)]
    pub offset: [f64; 3],
    /// Its turn about those axes, as the axis times the angle in degrees.
    pub turn: Option<[f64; 3]>,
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
/// A key on a moment that has been trimmed away is passed over, though what is kept plays at the speed that it had. A hold
/// ends before its joint's next key.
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
    /// For each [`Nudge`] that is not passed over: its seconds in that clip, and its place among any reach keys.
    pub reach: Vec<Option<(f64, Option<usize>)>>,
    /// For each [`Shift`] that is not passed over, its seconds in that clip.
    pub retime: Vec<Option<f64>>,
    /// When the clip's first frame happens, on the clock of a [`Shift::to`].
    pub start: f64,
}

impl Adjust {
    /// The turn about Y into the axes of an offset, in which every humanoid rests facing +Z, a VRM 0 included.
    pub fn axes(skeleton: &Skeleton) -> Quat {
        let has_heading = skeleton.is_humanoid() && humanoid::rests_in_a_pose(skeleton);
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
        let whole: Vec<_> = self.retime.iter().map(|key| RetimeKey::new(key.from, key.to)).collect();
        let map = TimeMap::of_keys(&whole, clock.to_source(end), clip.frame_time());
        placed.start = map.to_result(clock.start);
        let shown = |time: f64| (map.to_result(clock.to_source(time)) - placed.start) * clock.rate;
        let frame_of = |time: f64| (shown(time) / clip.frame_time()).round();
        placed.retime = self.retime.iter().map(|key| kept(key.from)).collect();
        if !whole.is_empty() && end > 0.0 {
            let is_whole = clock.start == 0.0 && placed.retime.iter().all(Option::is_some);
            let steps = (end / TIMING_STEP).ceil();
            let moments: Vec<f64> = match is_whole {
                true => placed.retime.iter().flatten().map(|time| time.clamp(0.0, end)).collect(),
                false => (1..=steps as usize).map(|step| end * step as f64 / steps).collect(),
            };
            keys.retime = moments.into_iter().map(|from| RetimeKey::new(from, shown(from))).collect();
        }

        let (view, mut timed) = (Self::axes(skeleton).conjugate(), Vec::new());
        for key in &self.reach {
            let lacking = || Error::usage(format!("a key moves `{}`, which this body lacks; remove it", key.joint));
            let time = kept(key.time).map(|time| time.clamp(0.0, end));
            timed.push(
                time.map(|time| Ok::<_, Error>((skeleton.find(&key.joint).ok_or_else(lacking)?, time, frame_of(time))))
                    .transpose()?,
            );
        }
        for (place, key) in self.reach.iter().enumerate() {
            let rivals = |joint: usize| {
                timed.iter().enumerate().filter_map(move |(other, it)| Some((other, it.filter(|it| it.0 == joint)?.2)))
            };
            // Of two keys on one frame, the newer counts.
            let is_newest = |&(joint, _, frame): &(usize, f64, f64)| {
                !rivals(joint).any(|rival| rival.0 > place && rival.1 == frame)
            };
            let Some((joint, time, frame)) = timed[place].filter(is_newest) else {
                placed.reach.push(None);
                continue;
            };
            let next = rivals(joint).map(|rival| rival.1).filter(|&other| other > frame).fold(f64::INFINITY, f64::min);
            let latest = clock.to_result(map.to_source(placed.start + (next - 1.0) * clip.frame_time() / clock.rate));
            let until = key.until.map(|until| clock.to_result(until).min(latest).clamp(time, end));
            let along = |vector: [f64; 3]| view * Vec3::from(vector.map(|along| along as f32));
            if let Some(turn) = key.turn {
                let mut turn = OffsetKey::rotation(time, &key.joint, along(turn).as_dvec3().into());
                turn.until = until;
                keys.offset.push(turn);
            }
            let moves = key.turn.is_none() || key.offset != [0.0; 3];
            placed.reach.push(Some((time, moves.then_some(keys.reach.len()))));
            if moves {
                clip.sample(time, &mut local);
                skeleton.to_world(&local, &mut world);
                let position = world[joint].translation + along(key.offset) * clock.size;
                let mut reach = ReachKey::new(time, &key.joint, position.as_dvec3().into());
                reach.until = until;
                keys.reach.push(reach);
            }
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
