//! When a warp's feet are planted, and how keys free or move them.

use std::ops::Range;

use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Spans};
use posewright_motion::contact::{self, Legs, Replanter};

use super::curve::{KeySpan, Support};
use super::entry::{KeyEntry, KeyKind};
use super::keys::ReleaseKey;
use super::retime::TimeMap;
use super::timeline::KeyTiming;
use crate::EditError;

/// A key within this many seconds of a step is a key on that step.
const TOUCHING: f64 = 0.075;

/// None unless the clip has two legs. Contacts are those of the source, at its own speed.
pub(super) fn planter(clip: &Clip, map: &TimeMap) -> Option<Replanter> {
    let (legs, frame_time) = (Legs::new(clip.skeleton())?, clip.frame_time());
    // A single frame has no speeds, and is taken to stand.
    let found = if clip.frame_count() == 1 { vec![[[1.0; 2]; 2]] } else { legs.contacts(clip) };
    let shown: Vec<usize> = (0..map.frame_count())
        .map(|frame| (map.to_source(frame as f64 * frame_time) / frame_time).round() as usize)
        .collect();
    let retimed = |stance: Range<usize>| {
        let [start, end] = [stance.start, stance.end].map(|edge| shown.partition_point(|&frame| frame < edge));
        (start < end).then_some(start..end)
    };
    let stances = [0, 1].map(|side| contact::stances(&found, side).into_iter().filter_map(retimed).collect());
    Some(Replanter::new(legs, stances, frame_time as f32))
}

/// Checks the release keys, and gives the spans in which each foot is free.
pub(super) fn releases(keys: &[ReleaseKey], timeline: &KeyTiming) -> Result<[Vec<KeySpan>; 2], EditError> {
    let (skeleton, mut spans) = (timeline.clip.skeleton(), [Vec::new(), Vec::new()]);
    for (index, key) in keys.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Release, index);
        let span = timeline.span(entry, key.time, key.until, key.falloff)?;
        let joint = key.joint.as_ref().map(|name| entry.joint(skeleton, name)).transpose()?;
        let is_meant = Limb::LEGS.map(|leg| {
            let thigh = skeleton.humanoid().get(leg.joints()[0]);
            joint.is_none_or(|joint| thigh.is_some_and(|thigh| skeleton.carries(thigh, joint)))
        });
        if is_meant == [false; 2] {
            return Err(entry.error("its joint is not in a leg; name LeftFoot or RightFoot, or no joint for both"));
        }
        spans.iter_mut().zip(is_meant).filter(|(_, is_meant)| *is_meant).for_each(|(spans, _)| spans.push(span));
    }
    Ok(spans)
}

/// How free a foot is in a frame: 1 while one of its `releases` holds, falling to 0 at the ends of the falloff.
pub(super) fn freedom(releases: &[KeySpan], frame: usize) -> f32 {
    let side = |end: f64, key: usize| smoothstep(0.0, 1.0, ((frame as f64 - end) / (key as f64 - end)) as f32);
    releases
        .iter()
        .map(|span| side(span.support.start, span.first).min(side(span.support.end, span.last)))
        .fold(0.0, f32::max)
}

/// Widens a foot's key to the whole of the steps that it touches, and ends its falloff at the next contacts.
pub(super) fn footstep(feet: &Replanter, frame_time: f64, side: usize, key: KeySpan) -> KeySpan {
    let (contacts, margin) = (feet.stances(side), (TOUCHING / frame_time) as usize);
    let touches = |run: &&Range<usize>| run.start <= key.last + margin && key.first < run.end + margin;
    let (mut first, mut last) = (key.first, key.last);
    for run in contacts.iter().filter(touches).filter(|run| feet.is_step(run)) {
        (first, last) = (first.min(run.start), last.max(run.end - 1));
    }
    let (mut start, mut end) =
        (key.support.start - (key.first - first) as f64, key.support.end + (last - key.last) as f64);
    for run in contacts.iter().filter(|run| !touches(run)) {
        if run.end <= first {
            start = start.max((run.end - 1) as f64);
        } else {
            end = end.min(run.start as f64);
        }
    }
    KeySpan { first, last, support: Support { start, end } }
}

/// The frames, of `count`, in which keys take one foot off its place. A key on a step moves it whole, and it stays planted.
pub(super) fn lifted(
    feet: Option<&Replanter>,
    side: usize,
    releases: &[KeySpan],
    reaches: impl Iterator<Item = KeySpan>,
    count: usize,
) -> Spans {
    let moves_a_step = |key: &KeySpan| {
        feet.is_some_and(|feet| {
            feet.stances(side).iter().any(|stance| stance.contains(&key.first) && feet.is_step(stance))
        })
    };
    let keys = releases.iter().copied().chain(reaches.filter(|key| !moves_a_step(key)));
    Spans::from_iter(keys.map(|key| key.support.frames(count)).collect::<Vec<_>>())
}
