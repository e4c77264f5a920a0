//! The registration curve of some clips, and the blends along it.

use std::ops::Range;

use posewright_core::rotation::wrap;
use posewright_core::{Clip, Note};
use posewright_motion::smooth::blur_path;

use super::armature::Armature;
use super::example::Example;
use super::mix::{BlendTrack, Contribution, clip_of, mix};
use super::time_warp::{RegisterOptions, WarpPath, time_warp};
use super::weights::Schedule;
use super::{BlendError, Weights, curves, feet};
use crate::EditError;

/// The widths, in seconds, of the blurs on the time warp and on the alignment. A corner in either would be a jolt.
const WARP_TIME: f32 = 0.1;
const ALIGNMENT_TIME: f32 = 0.1;
/// The highest slope limit.
const STEEPEST: usize = 8;
/// Clips whose matched joints are further apart than this, in an adult's metres, are hardly the same action.
const UNLIKE: f32 = 0.2;
/// The frames of each clip by which the most typical one is chosen.
const TYPICAL_FRAMES: usize = 24;

/// How a blend is made.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct BlendOptions {
    /// Starts at the first clip's place and heading. By default, those are blended like all else.
    pub start_at_first: bool,
    /// Keeps to the part of the action that all the clips share, even when one has all the weight.
    pub shared_only: bool,
    /// Leaves the feet as blending puts them.
    pub free_feet: bool,
}

/// A blend of registered clips.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Blended {
    /// On the first clip's skeleton, at its rate.
    pub clip: Clip,
    /// What the user should know of it.
    pub notes: Vec<Note>,
}

/// Clips matched in time and on the floor. Making one is the slow part of blending: keep it, and blend it often.
#[derive(Debug, Clone)]
pub struct Registration {
    pub(super) rig: Armature,
    pub(super) sources: Vec<Example>,
    /// One for each clip, all with the same number of knots, which is at least two.
    pub(super) alignments: Vec<Alignment>,
    notes: Vec<Note>,
}

/// One clip along the registration curve.
#[derive(Debug, Clone)]
pub(super) struct Alignment {
    /// Its frame at each knot.
    pub frames: Vec<f32>,
    /// The turn about Y that lays it on the reference clip at each knot.
    turns: Vec<f32>,
    distance: f32,
}

impl Registration {
    /// Matches `clips`, after putting them on the first one's skeleton and at its rate.
    pub fn new<'a>(clips: impl IntoIterator<Item = &'a Clip>, options: &RegisterOptions) -> Result<Self, EditError> {
        Self::of_clips(&clips.into_iter().collect::<Vec<_>>(), options)
    }

    fn of_clips(clips: &[&Clip], options: &RegisterOptions) -> Result<Self, EditError> {
        let limit = options.slope_limit;
        if !(1..=STEEPEST).contains(&limit) {
            let range = format!("from 1 to {STEEPEST}");
            return Err(BlendError::Setting { name: "the slope limit", value: limit as f64, range }.into());
        }
        let mut notes = Vec::new();
        let (rig, sources) = Example::all(clips, &mut notes)?;
        let reference = most_typical(&sources);
        let (base, frame_time) = (&sources[reference].clouds, sources[0].clip.frame_time() as f32);

        let mut paths = Vec::with_capacity(sources.len());
        for (clip, source) in sources.iter().enumerate() {
            let path = if clip == reference {
                WarpPath { first: 0, frames: (0..base.len()).map(|frame| frame as f32).collect() }
            } else {
                let path = time_warp(base, &source.clouds, options);
                let clips = [reference.min(clip), reference.max(clip)];
                let path = path.ok_or(BlendError::TooUnequal { clips, limit })?;
                WarpPath { frames: blur_path(&path.frames, WARP_TIME / frame_time), ..path }
            };
            paths.push(path);
        }
        let latest = (0..paths.len()).max_by_key(|&clip| paths[clip].span().start).unwrap_or(0);
        let earliest = (0..paths.len()).min_by_key(|&clip| paths[clip].span().end).unwrap_or(0);
        let shared = paths[latest].span().start..paths[earliest].span().end;
        if shared.len() < 2 {
            return Err(BlendError::NothingShared { clips: [latest.min(earliest), latest.max(earliest)] }.into());
        }

        let mut alignments: Vec<Alignment> = Vec::with_capacity(sources.len());
        for (clip, (source, path)) in sources.iter().zip(&paths).enumerate() {
            let frames = path.frames[shared.start - path.first..shared.end - path.first].to_vec();
            let pairs = || shared.clone().zip(frames.iter().map(|frame| (frame.round() as usize).min(source.last())));
            let mut turns = curves::unwrapped(pairs().map(|(knot, frame)| base.turn(knot, &source.clouds, frame)));
            if let Some(first) = alignments.first() {
                // Starting headings are averaged the short way round from the first clip's.
                let apart = turns[0] - first.turns[0];
                turns.iter_mut().for_each(|turn| *turn += wrap(apart) - apart);
            }
            let total: f32 = pairs().map(|(knot, frame)| base.distance(knot, &source.clouds, frame)).sum();
            let distance = total / shared.len() as f32 * rig.size;
            if distance > UNLIKE * rig.size {
                let (clip, other, apart) = (clip + 1, reference + 1, distance * 100.0);
                let text = format!("clips {other} and {clip} are hardly the same action: {apart:.0} cm apart at best");
                notes.push(Note::warning(text));
            }
            alignments.push(Alignment { frames, turns: blur_path(&turns, ALIGNMENT_TIME / frame_time), distance });
        }
        Ok(Self { rig, sources, alignments, notes })
    }

    /// The number of clips.
    pub fn clip_count(&self) -> usize {
        self.sources.len()
    }

    /// What was done to the clips to make them fit, and whether they are unlike.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// For each clip, the seconds of it that match all the others.
    pub fn spans(&self) -> Vec<Range<f64>> {
        let seconds = |frame: f32| f64::from(frame) * self.frame_time();
        let span = |alignment: &Alignment| seconds(alignment.frames[0])..seconds(alignment.frames[self.last_knot()]);
        self.alignments.iter().map(span).collect()
    }

    /// For each clip, how far its joints are from the most typical clip's once matched, in metres.
    pub fn distances(&self) -> Vec<f32> {
        self.alignments.iter().map(|alignment| alignment.distance).collect()
    }

    /// The time in each clip that matches `seconds` in one of them. None outside its span, or if there is no such clip.
    pub fn matching_times(&self, clip: usize, seconds: f64) -> Option<Vec<f64>> {
        let knot = self.knot_at(clip, seconds)?;
        let time = |alignment: &Alignment| f64::from(curves::at(&alignment.frames, knot)) * self.frame_time();
        Some(self.alignments.iter().map(time).collect())
    }

    /// The blend with these weights. It covers the clips' [`spans`](Self::spans), except that a clip which has all the
    /// weight comes back whole.
    pub fn blend(&self, weights: &Weights, options: &BlendOptions) -> Result<Blended, EditError> {
        let schedule = weights.schedule(self.clip_count())?;
        let (clip, _) = self.play(&schedule, options)?;
        let clip = crate::keep_possible(&self.sources.iter().map(|source| &source.clip).collect::<Vec<_>>(), clip)?;
        let late = schedule.unreached(clip.duration() + self.frame_time()).map(|(key, time)| {
            Note::warning(format!("key {} is at {time} s, after the blend's end at {:.2} s", key + 1, clip.duration()))
        });
        Ok(Blended { clip, notes: late.into_iter().collect() })
    }

    pub(super) fn frame_time(&self) -> f64 {
        self.sources[0].clip.frame_time()
    }

    pub(super) fn last_knot(&self) -> usize {
        self.alignments[0].frames.len() - 1
    }

    pub(super) fn knot_at(&self, clip: usize, seconds: f64) -> Option<f64> {
        let (frames, frame) = (&self.alignments.get(clip)?.frames, (seconds / self.frame_time()) as f32);
        let next = frames.partition_point(|&at| at <= frame).clamp(1, self.last_knot());
        let share = (frame - frames[next - 1]) / (frames[next] - frames[next - 1]);
        (-0.01..=1.01).contains(&share).then(|| (next - 1) as f64 + f64::from(share.clamp(0.0, 1.0)))
    }

    /// A blend, and the knot that each of its frames shows.
    pub(super) fn play(&self, schedule: &Schedule, options: &BlendOptions) -> Result<(Clip, Vec<f64>), EditError> {
        let mut parts: Vec<BlendTrack> =
            self.sources.iter().map(|source| BlendTrack { source, floor: source.floor, cues: Vec::new() }).collect();
        let mut weights = vec![0.0; parts.len()];
        let knots = self.knots(schedule);
        for (frame, &knot) in knots.iter().enumerate() {
            schedule.at(frame as f64 * self.frame_time(), knot / self.last_knot() as f64, &mut weights);
            for ((part, alignment), &weight) in parts.iter_mut().zip(&self.alignments).zip(&weights) {
                let (frame, turn) =
                    (f64::from(curves::at(&alignment.frames, knot)), curves::at(&alignment.turns, knot));
                part.cues.push(Contribution { frame, turn, weight });
            }
        }
        if let ([only], false) = (&schedule.used()[..], options.shared_only) {
            // With no other clip to keep in step with, the curve goes on to this one's ends.
            let (count, turn) = (parts[*only].source.clip.frame_count(), parts[*only].cues[0].turn);
            parts[0].cues[0].frame = 0.0;
            for part in &mut parts {
                part.cues = vec![Contribution { weight: 0.0, ..part.cues[0] }; count];
            }
            parts[*only].cues =
                (0..count).map(|frame| Contribution { frame: frame as f64, turn, weight: 1.0 }).collect();
        }
        let share = |(clip, part): (usize, &BlendTrack)| match options.start_at_first {
            true => f32::from(clip == 0),
            false => part.cues[0].weight,
        };
        let draft = mix(&self.rig, &parts, &parts.iter().enumerate().map(share).collect::<Vec<_>>());
        let poses =
            if options.free_feet { draft.poses } else { feet::plant(&self.rig, draft, self.frame_time(), None).0 };
        Ok((clip_of(&parts, poses, None)?, knots))
    }

    /// Where each frame of a blend lies on the curve. A stretch of it lasts the weighted mean of its lengths in the clips.
    fn knots(&self, schedule: &Schedule) -> Vec<f64> {
        let (mut knots, mut weights) = (vec![0.0], vec![0.0; self.clip_count()]);
        let (mut elapsed, last) = (0.0, self.last_knot());
        for knot in 0..last {
            schedule.at((elapsed + 0.5) * self.frame_time(), (knot as f64 + 0.5) / last as f64, &mut weights);
            let lengths =
                self.alignments.iter().map(|alignment| f64::from(alignment.frames[knot + 1] - alignment.frames[knot]));
            let length: f64 = lengths.zip(&weights).map(|(length, &weight)| length * f64::from(weight)).sum();
            // Rounding must not cost the last frame.
            let slack = if knot + 1 == last { 0.01 } else { 0.0 };
            while knots.len() as f64 <= elapsed + length + slack {
                knots.push(knot as f64 + ((knots.len() as f64 - elapsed) / length).min(1.0));
            }
            elapsed += length;
        }
        knots
    }
}

/// The clip whose poses are nearest to the others', both ways. All are matched to it.
fn most_typical(sources: &[Example]) -> usize {
    if sources.len() < 3 {
        return 0;
    }
    let mut totals = vec![0.0; sources.len()];
    for (index, a) in sources.iter().map(|source| &source.clouds).enumerate() {
        for (other, b) in sources.iter().map(|source| &source.clouds).enumerate().filter(|(other, _)| *other != index) {
            let nearest = |frame| b.some_frames(TYPICAL_FRAMES).map(|at| a.distance(frame, b, at)).fold(1e6, f32::min);
            let mean = a.some_frames(TYPICAL_FRAMES).map(nearest).sum::<f32>() / a.len().min(TYPICAL_FRAMES) as f32;
            // Length counts too, as every clip must stay within the slope limit of this one.
            let apart = mean * (1.0 + (a.len() as f32 / b.len() as f32).ln().abs());
            totals[index] += apart;
            totals[other] += apart;
        }
    }
    (0..sources.len()).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)
}
