//! Any number of clips, one after another.

use std::ops::Range;

use posewright_core::{Clip, Note, Transform, rotation};
use posewright_motion::smooth::running_sum;

use super::armature::size_of;
use super::conform::conform;
use super::curves::frames;
use super::transition::{Transition, TransitionOptions, join_within};
use crate::EditError;

/// A join leaves out at most these seconds of a clip's end, and at most this share of the clip.
const SEARCH: (f64, f64) = (0.5, 0.15);
/// Clips whose joints stay further apart than this, in an adult's metres, share no pose.
const UNLIKE: f32 = 0.2;
/// A bridge between them lasts this many seconds for each of those metres, within these bounds.
const BRIDGE: (f64, Range<f64>) = (3.0, 0.7..1.8);
/// The seconds in which a clip's joints, and its travel, lose all but 1/e of their speed on a bridge.
const COASTING: (f32, f32) = (0.1, 0.2);

/// Where one clip of a shot gives way to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Join {
    /// The time in the earlier clip at which it has faded out, and that in the later one at which it starts to fade in.
    pub leave: f64,
    /// See `leave`.
    pub enter: f64,
    /// The time in the shot at which the fade starts.
    pub start: f64,
    /// The seconds that it lasts.
    pub fade: f64,
    /// Whether that time was added between the clips, as they share no pose.
    pub is_bridge: bool,
}

/// Clips joined.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// On the first clip's skeleton and at its rate, from its place and heading.
    pub clip: Clip,
    /// One fewer than the clips.
    pub joins: Vec<Join>,
    /// What the user should know of it.
    pub notes: Vec<Note>,
}

/// Plays `clips` in turn, each from wherever the body then stands. `transitions` has one entry for each join, or fewer.
pub fn sequence(clips: &[&Clip], transitions: &[TransitionOptions]) -> Result<Shot, EditError> {
    let (mut notes, mut joins) = (Vec::new(), Vec::new());
    let clips = conform(clips, &mut notes)?;
    let dt = clips[0].frame_time();
    // Each part ends where the next join may begin. The tail is the rest, and starts this far into its own clip.
    let (mut parts, mut tail, mut played) = (Vec::<Clip>::new(), clips[0].clone(), 0.0);
    for (index, next) in clips.iter().enumerate().skip(1) {
        let mut options = transitions.get(index - 1).cloned().unwrap_or_default();
        let problem = |problem: &dyn std::fmt::Display| {
            EditError::Request(format!("join {index}, of clips {index} and {}: {problem}", index + 1))
        };
        let (earliest, latest) = (played + 2.0 * dt, played + tail.duration());
        if let Some(leave) = options.leave.filter(|leave| !(earliest..=latest + 1e-3).contains(leave)) {
            return Err(problem(&format_args!("it leaves at {leave} s, and can from {earliest:.2} to {latest:.2} s")));
        }
        options.leave = options.leave.map(|leave| leave - played);
        let (joined, lead) = join(&tail, next, &options).map_err(|error| problem(&error))?;
        let before: usize = parts.iter().map(Clip::frame_count).sum();
        joins.push(Join {
            leave: played + joined.leave.min(tail.duration()),
            enter: (joined.enter - lead).max(0.0),
            start: before as f64 * dt + joined.start,
            fade: joined.fade,
            is_bridge: lead > 0.0,
        });
        let cut = frames(joined.start + joined.fade, dt).min(joined.clip.frame_count() - 1);
        parts.extend((cut > 0).then(|| joined.clip.part(0..cut)).transpose()?);
        (tail, played) = (joined.clip.part(cut..joined.clip.frame_count())?, joined.resume - lead);
    }
    parts.push(tail);
    let starts = running_sum(0, parts.iter().map(Clip::frame_count));
    let cue = |part: usize, frame: usize| {
        let own = frame.checked_sub(starts[part]).filter(|&own| own < parts[part].frame_count());
        (own.unwrap_or(0) as f64 * dt, f32::from(own.is_some()))
    };
    let poses = parts.iter().flat_map(|part| part.poses().flatten().copied()).collect();
    Ok(Shot { clip: clips[0].mixed(poses, &parts.iter().collect::<Vec<_>>(), cue)?, joins, notes })
}

/// And the seconds that were put before `to`, for a bridge.
fn join(from: &Clip, to: &Clip, options: &TransitionOptions) -> Result<(Transition, f64), EditError> {
    let (dt, search) = (from.frame_time(), SEARCH.0.min(SEARCH.1 * from.duration().min(to.duration())));
    let faded = join_within(search, from, to, options)?;
    let apart = faded.distance / size_of(from.skeleton());
    if apart < UNLIKE {
        return Ok((faded, 0.0));
    }
    let seconds = options.fade.unwrap_or((f64::from(apart) * BRIDGE.0).clamp(BRIDGE.1.start, BRIDGE.1.end));
    let (added, last) =
        (frames(seconds, dt).max(2), options.leave.map_or(from.frame_count() - 1, |leave| frames(leave, dt)));
    let first = options.enter.map_or(0, |enter| frames(enter, dt));
    let from = coasted(&from.part(0..from.frame_count().min(last + 1))?, added, false)?;
    let to = coasted(&to.part(first..to.frame_count())?, added, true)?;
    let lead = added as f64 * dt;
    let whole =
        TransitionOptions { leave: Some(from.duration()), enter: Some(0.0), fade: Some(lead), ..options.clone() };
    let mut bridged = join_within(0.0, &from, &to, &whole)?;
    (bridged.leave, bridged.enter, bridged.resume) =
        (last as f64 * dt, first as f64 * dt + lead, bridged.resume + first as f64 * dt);
    Ok((bridged, lead))
}

/// `clip` with frames `added` before it or after it, in which it coasts from rest or to rest.
fn coasted(clip: &Clip, added: usize, is_before: bool) -> Result<Clip, EditError> {
    let (dt, last) = (clip.frame_time(), clip.frame_count() - 1);
    let span = if is_before { -(added as isize)..=last as isize } else { 0..=(last + added) as isize };
    let own = |frame: isize| frame.clamp(0, last as isize) as usize;
    let inner = clip.pose(if is_before { last.min(1) } else { last.saturating_sub(1) });
    let pose = |frame: isize| {
        let past = frame.abs_diff(own(frame) as isize) as f32 * dt as f32;
        let [turned, moved] = [COASTING.0, COASTING.1].map(|time| time * (1.0 - (-past / time).exp()) / dt as f32);
        clip.pose(own(frame)).iter().zip(inner).map(move |(at, inner)| {
            let turn = rotation::exp(rotation::log(at.rotation * inner.rotation.conjugate()) * turned);
            Transform::new(
                turn * at.rotation,
                at.translation + (at.translation - inner.translation).with_y(0.0) * moved,
            )
        })
    };
    let poses = span.clone().flat_map(pose).collect();
    Ok(clip.retimed(dt, poses, |frame| own(span.start() + frame as isize) as f64 * dt)?)
}
