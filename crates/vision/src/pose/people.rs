//! Joins a video's trails into people, and takes one of them.

use posewright_core::{Note, Setting};

use super::clothes::Clothes;
use super::landmarks::Sighting;
use super::look::Body;
use super::region::Circle;
use crate::VisionError;

/// A trail is a person's if it is clearly so for this many seconds, or for half of a shorter video.
const CONVINCING: f64 = 0.25;
/// It must also be so in this share of its frames.
const LEAST_CLEAR: f64 = 0.2;
/// A trail may outlast its body by this many seconds, into the next trail of the same person.
const OVERLAP: f64 = 0.3;
/// After this many seconds, where someone was says nothing about who has come.
const PLACE_FORGOTTEN: f32 = 3.0;
/// How much mismatch of clothes is forgiven in someone who turns up at once just where another was lost.
const PLACE_WEIGHT: f32 = 4.0;
/// The most people that a message describes.
const LISTED: usize = 8;

/// The frames that one trail, or one person, is in.
pub(super) struct Appearances {
    sightings: Vec<(usize, Sighting)>,
    /// The first and the last time, with the body's circle then.
    ends: [(f64, Circle); 2],
    clothes: Clothes,
    clear_frames: usize,
    /// The sum over the frames of the body's size, in pixels.
    prominence: f64,
}

impl Appearances {
    pub fn new(time: f64, circle: Circle) -> Self {
        Self {
            sightings: Vec::new(),
            ends: [(time, circle); 2],
            clothes: Clothes::default(),
            clear_frames: 0,
            prominence: 0.0,
        }
    }

    pub fn add(&mut self, frame: usize, time: f64, body: Body) {
        // A body that is mostly out of the picture is not as large as its circle.
        let visible = body.sighting.visibility.iter().sum::<f32>() / body.sighting.visibility.len() as f32;
        self.prominence += f64::from(body.circle.radius() * visible);
        self.ends[1] = (time, body.circle);
        if body.is_clear {
            self.clothes.learn(&body.clothes);
            self.clear_frames += 1;
        }
        self.sightings.push((frame, body.sighting));
    }

    /// Below 1 if `later` may be the same person.
    fn mismatch(&self, later: &Self) -> f32 {
        let ((left, was), (came, is)) = (self.ends[1], later.ends[0]);
        if came < left - OVERLAP || later.ends[1].0 <= left {
            return f32::INFINITY;
        }
        let gone = (came - left).max(0.0) as f32;
        let recency = (1.0 - gone / PLACE_FORGOTTEN).max(0.0);
        self.clothes.mismatch(&later.clothes) - PLACE_WEIGHT * recency.powi(2) * (1.0 - was.mismatch(is, gone)).max(0.0)
    }

    fn append(&mut self, mut later: Self) {
        self.sightings.append(&mut later.sightings);
        self.ends[1] = later.ends[1];
        self.clothes.learn(&later.clothes);
        self.prominence += later.prominence;
    }

    pub fn by_frame(self, times: &[f64]) -> Vec<(f64, Option<Sighting>)> {
        let mut frames: Vec<_> = times.iter().map(|&time| (time, None)).collect();
        self.sightings.into_iter().for_each(|(frame, sighting)| frames[frame].1 = Some(sighting));
        frames
    }

    /// When and where they are first seen.
    fn entrance(&self, times: &[f64]) -> String {
        let Some((frame, sighting)) = self.sightings.first() else { return String::new() };
        let third = ((sighting.image[0].x * 3.0) as usize).min(2);
        format!("{} from {:.1} s", ["on the left", "in the middle", "on the right"][third], times[*frame])
    }
}

/// A person's number, from 1.
pub(super) fn number(person: &str) -> Result<usize, VisionError> {
    person.trim().parse().ok().filter(|&number| number > 0).ok_or_else(|| VisionError::NoSuchPerson {
        wanted: person.into(),
        found: "people by number, from 1 in the order in which they come".into(),
    })
}

/// The people whose `trails` these are, in the order in which they come.
fn join(trails: Vec<Appearances>, times: &[f64]) -> Vec<Appearances> {
    let frames = times.len() as f64;
    let convincing = (CONVINCING * frames / times.last().unwrap_or(&0.0)).min(frames / 2.0);
    let mut people: Vec<Appearances> = Vec::new();
    for trail in trails
        .into_iter()
        .filter(|trail| trail.clear_frames as f64 >= convincing.max(LEAST_CLEAR * trail.sightings.len() as f64))
    {
        let candidates = people.iter_mut().map(|person| (person.mismatch(&trail), person));
        match candidates.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((mismatch, person)) if mismatch < 1.0 => person.append(trail),
            _ => people.push(trail),
        }
    }
    people
}

/// Takes the `wanted` person, or else the most prominent, with a note if that was a choice.
pub(super) fn choose(
    trails: Vec<Appearances>,
    times: &[f64],
    wanted: Option<usize>,
) -> Result<(Appearances, Option<Note>), VisionError> {
    let mut people = join(trails, times);
    let entrances =
        (1..).zip(&people).take(LISTED).map(|(number, person)| format!("{number} {}", person.entrance(times)));
    let found = match people.len() {
        0 => return Err(VisionError::Nobody { frames: times.len() }),
        1 => "one person".into(),
        count => {
            let more = if count > LISTED { ", ..." } else { "" };
            format!("{count} people ({}{more})", entrances.collect::<Vec<_>>().join(", "))
        }
    };
    let prominent = (0..people.len()).min_by(|&a, &b| people[b].prominence.total_cmp(&people[a].prominence));
    let chosen = wanted.map(|number| number - 1).or(prominent).unwrap_or(0);
    if chosen >= people.len() {
        return Err(VisionError::NoSuchPerson { wanted: (chosen + 1).to_string(), found });
    }
    let text = format!("the video shows {found}; person {} is seen longest and largest, and is tracked", chosen + 1);
    let note = (wanted.is_none() && people.len() > 1).then(|| Note::guess(text, Setting::Person));
    Ok((people.swap_remove(chosen), note))
}
