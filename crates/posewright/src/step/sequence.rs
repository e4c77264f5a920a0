//! Clips one after another, as a shot.

use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use posewright_core::{Clip, Landmark, Limb, Setting, Spans};
use posewright_edit::{Shot, TransitionOptions};
use posewright_repair::{RepairOptions, Selection};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::blend::blame;
use super::check::{TIMES, require, span, within};
use super::outcome::{Made, Outcome};
use crate::{Error, Library, reshape};

/// The seconds at each end of a bridge in which the arms still follow their clip.
const HANDOVER: f64 = 0.1;
/// The seconds on each side of a bridge that the prior is shown.
const CONTEXT: f64 = 1.0;

/// When one join is made. It is typed as `2:leave=3.5,enter=0.2,fade=0.4`, with any of the three.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct JoinAt {
    /// The clip that it follows, counted from 1.
    pub after: usize,
    /// The time in that clip at which it has faded out.
    pub leave: Option<f64>,
    /// The time in the next clip at which that starts to fade in.
    pub enter: Option<f64>,
    /// The seconds that it lasts.
    pub fade: Option<f64>,
}

impl FromStr for JoinAt {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as 2:leave=3.5,enter=0.2,fade=0.4, for the join after clip 2";
        let (after, times) = text.split_once(':').ok_or(FORM)?;
        let mut join = Self { after: after.trim().parse().or(Err(FORM))?, ..Self::default() };
        for entry in times.split(',') {
            let (name, seconds) = entry.split_once('=').ok_or(FORM)?;
            *match name.trim() {
                "leave" => &mut join.leave,
                "enter" => &mut join.enter,
                "fade" => &mut join.fade,
                _ => return Err(FORM),
            } = Some(seconds.trim().parse().or(Err(FORM))?);
        }
        Ok(join)
    }
}

/// The part of one clip that is played. It is typed as `2:0.5-3`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cut {
    /// The clip, counted from 1.
    pub clip: usize,
    /// Seconds in it.
    pub start: Option<f64>,
    /// Likewise.
    pub end: Option<f64>,
}

impl FromStr for Cut {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as 2:0.5-3, for those seconds of clip 2";
        let (clip, (start, end)) =
            text.split_once(':').and_then(|(clip, span)| Some((clip, span.split_once('-')?))).ok_or(FORM)?;
        let time =
            |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose().or(Err(FORM));
        Ok(Self { clip: clip.trim().parse().or(Err(FORM))?, start: time(start)?, end: time(end)? })
    }
}

/// Plays its input and then other clips, each whole but for its joins, and from wherever the body then stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Sequence {
    /// The clips that follow.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub with: Vec<PathBuf>,
    /// Sets a join, such as 2:leave=3.5,enter=0.2,fade=0.4 for the one after clip 2. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "N:TIMES"))]
    pub join: Vec<JoinAt>,
    /// Plays only part of a clip, such as 2:0.5-3 for those seconds of clip 2. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "N:START-END"))]
    pub cut: Vec<Cut>,
    /// Motion to bridge from, made by `library build` [default: the built-in prior alone]
    #[cfg_attr(feature = "clap", arg(long, value_name = "L.pwl"))]
    pub library: Option<PathBuf>,
}

/// Has the prior, and any library, invent the arms on each bridge, as repair does in a gap.
fn bridged(shot: &Shot, library: Option<&Library>) -> Result<Clip, Error> {
    let (clip, skeleton) = (&shot.clip, shot.clip.skeleton());
    let bridges: Vec<_> =
        shot.joins.iter().filter(|join| join.is_bridge).map(|join| join.start..join.start + join.fade).collect();
    let made_up = Spans::from_flags(
        (0..clip.frame_count()).map(|frame| bridges.iter().any(|it| it.contains(&(frame as f64 * clip.frame_time())))),
    );
    // The torso goes its shortest way and is not listed, or `check` would call a bridge unusable.
    let limbs = Limb::ALL.iter().flat_map(|limb| [1, 2].map(|joint| limb.joints()[joint]));
    let invented = limbs.filter_map(|joint| Some((skeleton.humanoid().get(joint)?, made_up.clone())));
    if bridges.is_empty() || !skeleton.is_humanoid() {
        return Ok(clip.clone());
    }
    let arms: Vec<Landmark> = Limb::ARMS.iter().flat_map(|arm| [1, 2].map(|joint| arm.joints()[joint])).collect();
    let (dt, joints) = (clip.frame_time(), skeleton.joint_count());
    let fill = |bridge: &Range<f64>| {
        let first = ((bridge.start - CONTEXT).max(0.0) / dt) as usize;
        let start = first as f64 * dt;
        let mut options = RepairOptions::default();
        (options.strength, options.library) = (0.0, library.cloned());
        let forced = Selection::new(arms.clone(), bridge.start + HANDOVER - start..=bridge.end - HANDOVER - start);
        options.force.extend(Some(forced).filter(|it| !it.seconds.is_empty()));
        let about = reshape::trim_clip(clip, start, bridge.end + CONTEXT)?;
        Ok((first, posewright_repair::repair_clip(&about, &options, &mut |_| {})?.clip))
    };
    let mut poses = clip.all_poses().to_vec();
    for (bridge, filled) in bridges.iter().zip(bridges.par_iter().map(fill).collect::<Vec<Result<_, Error>>>()) {
        let (first, filled) = filled?;
        for (frame, pose) in (first..).zip(filled.poses()).filter(|it| bridge.contains(&(it.0 as f64 * dt))) {
            poses[frame * joints..][..joints].copy_from_slice(pose);
        }
    }
    Ok(clip.with_poses(poses)?.with_invented(invented))
}

impl Operation for Sequence {
    fn check(&self) -> Result<(), Error> {
        for cut in &self.cut {
            require((1..=self.with.len() + 1).contains(&cut.clip), &format!("there is no clip {} to cut", cut.clip))?;
            span(cut.start, cut.end)?;
        }
        for (place, join) in self.join.iter().enumerate() {
            let (after, last) = (join.after, self.with.len());
            require(
                (1..=last).contains(&after),
                &format!("there is no join after clip {after}; they follow clips 1 to {last}"),
            )?;
            require(
                self.join[..place].iter().all(|other| other.after != after),
                &format!("the join after clip {after} is set twice"),
            )?;
            within(Setting::Leave, join.leave, TIMES)?;
            within(Setting::Enter, join.enter, TIMES)?;
            within(Setting::Fade, join.fade, 0.0..=60.0)?;
        }
        Ok(())
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.with.iter().map(|name| Need::Clip(name)).chain(self.library.as_deref().map(Need::Library)).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let sources = assets.sources(input, &self.with)?;
        // Moving a clip onto another's skeleton is slow, and does not change while a join is dragged.
        let key = format!("conform {:?}", sources.iter().map(|source| source.id()).collect::<Vec<_>>());
        let alike = assets.memo.get_or_make(key, || {
            let (clips, mut notes) =
                (sources.iter().map(|source| source.clip()).collect::<Result<Vec<_>, _>>()?, Vec::new());
            Ok((posewright_edit::conform(&clips, &mut notes).map_err(|error| blame(error, &sources))?, notes))
        })?;
        let mut clips = alike.0.clone();
        for &Cut { clip, start, end } in &self.cut {
            let part = reshape::trim_clip(&alike.0[clip - 1], start.unwrap_or(0.0), end.unwrap_or(f64::INFINITY));
            clips[clip - 1] = part.map_err(|error| sources[clip - 1].blame(error))?;
        }
        let mut wishes = vec![TransitionOptions::default(); self.with.len()];
        for join in &self.join {
            let wish = &mut wishes[join.after - 1];
            (wish.leave, wish.enter, wish.fade) = (join.leave, join.enter, join.fade);
        }
        let mut shot = posewright_edit::sequence(&clips.iter().collect::<Vec<_>>(), &wishes)
            .map_err(|error| blame(error, &sources))?;
        shot.clip = bridged(&shot, self.library.as_ref().map(|name| assets.get::<Library>(name)).transpose()?)?;
        let mut outcome = input.then(Made::Shot(shot), alike.1.clone());
        (outcome.clock, outcome.repair, outcome.is_joined) = (Default::default(), None, true);
        Ok(Arc::new(outcome))
    }
}
