//! Who is in a recording, and which of them to read.

use glam::Vec3;
use posewright_core::{Note, Remedy, Setting, sort, stats};

use super::{Person, Recording};
use crate::layout::is_placed;
use crate::text::{listed, quoted};
use crate::{FormatError, Result};

/// A tracker that loses someone for longer than this many seconds may have found someone else.
const LONGEST_LOSS: f64 = 3.0;
/// How far from where they were lost a person is found again, in body sizes (near half a metre) and in those a second.
const FOUND_WITHIN: (f32, f32) = (1.0, 1.0);
/// Two ids of one person differ in size by less than this factor.
const SIZE_FACTOR: f32 = 1.3;
/// Motion is measured on means of this many frames, which hides jitter.
const STEADIED_FRAMES: usize = 8;
/// Points that stray this many body sizes on average, as when one arm waves, count as half-way to lively.
const HALF_LIVELY: f32 = 0.05;

/// One id, over the frames in which it is seen.
struct Appearance {
    person: usize,
    first: usize,
    last: usize,
    /// The middle of its points in those two frames.
    ends: [Vec3; 2],
    /// The usual distance of its points from their middle.
    size: f32,
    /// The frames in which it is seen, weighed by how much it moves.
    activity: f32,
}

/// The person who is read.
pub(super) struct Choice {
    /// The first id of each person.
    pub people: Vec<String>,
    pub id: String,
    /// For each frame, which of the recording's people to read.
    pub by_frame: Vec<usize>,
    pub notes: Vec<Note>,
}

fn middle(points: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.filter(is_placed).fold((Vec3::ZERO, 0_u32), |(sum, count), at| (sum + at, count + 1));
    (count > 0).then(|| sum / count as f32)
}

impl Appearance {
    fn new(person: usize, positions: &[Vec3], width: usize) -> Option<Self> {
        let frames = positions.chunks_exact(width).enumerate();
        let seen: Vec<_> = frames.filter_map(|(frame, all)| Some((frame, all, middle(all.iter().copied())?))).collect();
        let (first, last) = (seen.first()?, seen.last()?);
        let size = stats::median_of(seen.iter().filter_map(|(_, all, centre)| {
            stats::mean(all.iter().filter(|point| is_placed(point)).map(|point| point.distance(*centre)))
        }))?;
        let strays = (0..width).filter_map(|point| {
            let mean = |frames: &[(usize, &[Vec3], Vec3)]| middle(frames.iter().map(|frame| frame.1[point]));
            let usual = mean(&seen)?;
            stats::mean(seen.chunks(STEADIED_FRAMES).filter_map(mean).map(|at| at.distance(usual)))
        });
        let motion = stats::mean(strays)? / size.max(f32::EPSILON) + f32::EPSILON;
        let activity = seen.len() as f32 * motion / (motion + HALF_LIVELY);
        Some(Self { person, first: first.0, last: last.0, ends: [first.2, last.2], size, activity })
    }

    fn continues(&self, earlier: &Self, times: &[f64]) -> bool {
        let lost = times[self.first] - times[earlier.last];
        self.first > earlier.last
            && lost <= LONGEST_LOSS
            && self.size.max(earlier.size) <= SIZE_FACTOR * self.size.min(earlier.size)
            && self.ends[0].distance(earlier.ends[1]) <= earlier.size * (FOUND_WITHIN.0 + FOUND_WITHIN.1 * lost as f32)
    }
}

/// The tracks of each person. One is joined to another only if it can continue no other.
fn join(mut tracks: Vec<Appearance>, times: &[f64]) -> Vec<Vec<Appearance>> {
    sort::by_key(&mut tracks, |track| track.first);
    let mut people: Vec<Vec<Appearance>> = Vec::new();
    for track in tracks {
        let mut lost = people.iter_mut().filter(|own| own.last().is_some_and(|last| track.continues(last, times)));
        match (lost.next(), lost.next()) {
            (Some(own), None) => own.push(track),
            _ => people.push(vec![track]),
        }
    }
    people
}

/// Picks the `wanted` person, by id or by number from one, or else the one who moves most.
pub(super) fn choose(recording: &Recording, wanted: Option<&str>) -> Result<Choice> {
    let Recording { names, times, people: all, .. } = recording;
    let tracks = all.iter().enumerate().filter_map(|(index, own)| Appearance::new(index, &own.positions, names.len()));
    let mut tracks: Vec<Appearance> = if all.len() > 1 { tracks.collect() } else { Vec::new() };
    if tracks.is_empty() {
        // There is nothing to choose between, and so nothing to measure.
        tracks.push(Appearance { person: 0, first: 0, last: 0, ends: [Vec3::ZERO; 2], size: 0.0, activity: 0.0 });
    }
    let groups = join(tracks, times);
    let people: Vec<String> = groups.iter().map(|own| all[own[0].person].id.clone()).collect();

    let activity = |group: usize| groups[group].iter().map(|track| track.activity).sum::<f32>();
    let chosen = match wanted.map(str::trim) {
        None => (0..groups.len()).min_by(|&a, &b| activity(b).total_cmp(&activity(a))).unwrap_or(0),
        Some(wanted) => {
            let by_id = groups.iter().position(|own| own.iter().any(|track| all[track.person].id == wanted));
            let by_number = wanted.parse::<usize>().ok().filter(|number| (1..=groups.len()).contains(number));
            by_id.or(by_number.map(|number| number - 1)).ok_or_else(|| {
                let (ids, count) = (listed(&people), people.len());
                let cause =
                    format!("there is no person {} among the ids {ids}, or the numbers 1 to {count}", quoted(wanted));
                FormatError::setting(cause, Remedy::Check(Setting::Person))
            })?
        }
    };

    let (own, id, mut notes) = (&groups[chosen], people[chosen].clone(), Vec::new());
    if wanted.is_none() && people.len() > 1 {
        let text = format!("of the people {}, {} moves most and is read", listed(&people), quoted(&id));
        notes.push(Note::guess(text, Setting::Person));
    }
    if own.len() > 1 {
        let ids = listed(&own.iter().map(|track| &all[track.person].id).collect::<Vec<_>>());
        notes.push(Note::warning(format!("the ids {ids} follow each other in one place, and are read as one person")));
    }
    let mut by_frame = vec![own[0].person; times.len()];
    own[1..].iter().for_each(|track| by_frame[track.first..].fill(track.person));
    Ok(Choice { people, id, by_frame, notes })
}

impl Choice {
    /// The chosen person's samples, from whichever id has them in each frame.
    pub fn gather(&self, mut people: Vec<Person>, width: usize) -> Person {
        let first = self.by_frame[0];
        let mut person = std::mem::take(&mut people[first]);
        for (frame, &other) in self.by_frame.iter().enumerate().filter(|(_, other)| **other != first) {
            let samples = frame * width..(frame + 1) * width;
            person.positions[samples.clone()].copy_from_slice(&people[other].positions[samples.clone()]);
            if let (Some(own), Some(theirs)) = (&mut person.picture, &people[other].picture) {
                own[samples.clone()].copy_from_slice(&theirs[samples.clone()]);
            }
            match (&mut person.confidence, &people[other].confidence) {
                (Some(own), Some(theirs)) => own[samples.clone()].copy_from_slice(&theirs[samples]),
                (Some(own), None) => own[samples].fill(f32::NAN),
                (None, _) => {}
            }
        }
        person
    }
}
