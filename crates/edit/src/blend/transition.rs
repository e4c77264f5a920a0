//! One clip, and then another.

use posewright_core::{Clip, Note, Remedy, Setting};

use super::BlendError;
use super::curves::frames;
use super::error::seconds_within;
use super::example::Example;
use super::feet;
use super::mix::{clip_of, mix};
use super::seam::best_seam;
use crate::EditError;
use crate::lifted::without_contacts;

/// The seconds at the end of one clip, and at the start of the other, in which a seam is looked for: a slow stride.
const SEARCH_TIME: f64 = 1.5;
/// What is left out of a clip is weighed against at most this many seconds of it, so a long clip loses no more.
const COUNTED_TIME: f64 = 4.0;
/// Leaving out more seconds than this, about a step, is worth a warning.
const NOTABLE_LOSS: f64 = 0.5;
/// How long a fade lasts, in seconds: about one step.
const FADE_TIME: f64 = 0.5;
/// A fade between poses that are far apart lasts this many seconds for each metre between them, up to a second.
const TIME_PER_METRE: f64 = 4.0;
const LONGEST_FADE: f64 = 1.0;
/// A fade that is not told its length takes at most this share of either clip.
const FADE_SHARE: f64 = 0.5;
/// The time warps that are tried: the share by which one clip runs faster than the fade, and the other slower.
const SKEWS: [f64; 7] = [0.0, 0.1, -0.1, 0.2, -0.2, 0.33, -0.33];
/// A seam's distance counts for more by this many times its skew.
const SKEW_COST: f32 = 0.3;

/// Where and how fast one clip gives way to the next. What is not given is chosen.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct TransitionOptions {
    /// The time in the first clip, in seconds, at which it has faded out.
    pub leave: Option<f64>,
    /// The time in the second clip at which it starts to fade in.
    pub enter: Option<f64>,
    /// The seconds that the fade lasts.
    pub fade: Option<f64>,
    /// Leaves the feet as blending puts them.
    pub free_feet: bool,
}

/// Two clips joined.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// From the first clip's first frame to the second's last, on the first one's skeleton and at its rate.
    pub clip: Clip,
    /// The time in the first clip, in seconds, at which it has faded out.
    pub leave: f64,
    /// The time in the second clip at which it starts to fade in.
    pub enter: f64,
    /// The time in the second clip from which it plays alone.
    pub resume: f64,
    /// The time in the result at which the fade starts.
    pub start: f64,
    /// The seconds that the fade lasts.
    pub fade: f64,
    /// How far apart the two clips' joints are during the fade, in metres.
    pub distance: f32,
    /// What the user should know of it.
    pub notes: Vec<Note>,
}

/// Plays `from`, fades into `to` where the two are most alike, and plays that from wherever the body then stands.
pub fn transition(from: &Clip, to: &Clip, options: &TransitionOptions) -> Result<Transition, EditError> {
    join_within(SEARCH_TIME, from, to, options)
}

/// The same, looking for the seam within these many `seconds` of the clips' ends.
pub(super) fn join_within(
    seconds: f64,
    from: &Clip,
    to: &Clip,
    options: &TransitionOptions,
) -> Result<Transition, EditError> {
    let mut notes = Vec::new();
    let (rig, sources) = Example::all(&[from, to], &mut notes)?;
    let (sources @ [from, to], dt) = ([&sources[0], &sources[1]], from.frame_time());
    let given = |name, time: Option<f64>, least, most| {
        time.map(|time| seconds_within(name, time, least, most).map(|time| frames(time, dt))).transpose()
    };
    let leave = given("the time to leave the first clip", options.leave, 2.0 * dt, from.clip.duration())?;
    let enter = given("the time to enter the second clip", options.enter, 0.0, to.clip.duration() - 2.0 * dt)?;
    let asked = given("the duration of the fade", options.fade, dt, f64::INFINITY)?;

    let reach = frames(seconds, dt);
    let leaves = leave.map_or(from.last().saturating_sub(reach)..=from.last(), |leave| leave..=leave);
    let enters = enter.map_or(0..=reach.min(to.last()), |enter| enter..=enter);
    let room = *leaves.end().min(&(to.last() - enters.start()));
    if asked.is_some_and(|asked| asked > room) {
        notes.push(Note::warning(format!("the clips leave room for a fade of only {:.2} s", room as f64 * dt)));
    }
    let seam_of = |length: usize| {
        let lengths = SKEWS.map(|skew| {
            let more = (length as f64 * skew).round() as isize;
            [more, -more].map(|more| length.saturating_add_signed(more))
        });
        let factor = |[a, b]: [usize; 2]| 1.0 + SKEW_COST * a.abs_diff(b) as f32 / (a + b) as f32;
        best_seam(sources, leaves.clone(), enters.clone(), &lengths, COUNTED_TIME, &|seam| Some(factor(seam.lengths)))
    };
    let usual = |seconds: f64| frames(seconds, dt).min((room as f64 * FADE_SHARE) as usize).max(2).min(room);
    let mut seam = seam_of(asked.map_or(usual(FADE_TIME), |asked| asked.min(room)))
        .ok_or(BlendError::NothingShared { clips: [0, 1] })?;
    let longer = usual((f64::from(seam.distance(sources)) * TIME_PER_METRE).min(LONGEST_FADE));
    if asked.is_none() && longer > seam.length() {
        seam = seam_of(longer).unwrap_or(seam);
    }

    let losses = [
        (leave, Setting::Leave, "last", from.last() - seam.leave, "first"),
        (enter, Setting::Enter, "first", seam.enter, "second"),
    ];
    for (given, setting, end, lost, clip) in losses {
        let lost = lost as f64 * dt;
        if given.is_none() && lost > NOTABLE_LOSS {
            let text = format!("the {end} {lost:.1} s of the {clip} clip are left out, for a better join");
            notes.push(Note::warning(text).with(Remedy::Give(setting)));
        }
    }

    let parts = seam.parts(sources, 0, to.last());
    let draft = mix(&rig, &parts, &[1.0, 0.0]);
    let fading = seam.start()..seam.start() + seam.length();
    let (poses, steps) =
        if options.free_feet { (draft.poses, Default::default()) } else { feet::plant(&rig, draft, dt, Some(fading)) };
    let [leave, enter, start, fade] =
        [seam.leave, seam.enter, seam.start(), seam.length()].map(|frames| frames as f64 * dt);
    let distance = seam.distance(sources) * rig.size;
    let clip = without_contacts(clip_of(&parts, poses, None)?, &|side, frame| steps[side].contains(&frame));
    let clip = crate::keep_possible(&[&from.clip, &to.clip], clip)?;
    Ok(Transition { clip, leave, enter, resume: seam.end() as f64 * dt, start, fade, distance, notes })
}
