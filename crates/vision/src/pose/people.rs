//! Joins a video's tracklets into people.

use super::circle::Circle;
use super::clothes::Clothes;
use super::landmarks::Sighting;
use super::look::SeenBody;
use super::tracks::Person;

/// A tracklet is a person's if it is clearly so for this many seconds, or for half of a shorter video.
const CONVINCING: f64 = 0.25;
/// It must also be so in this share of its frames.
const LEAST_CLEAR: f64 = 0.2;
/// A tracklet may outlast its body by this many seconds, into the next tracklet of the same person.
const OVERLAP: f64 = 0.3;
/// After this many seconds, where someone was says nothing about who has come.
const PLACE_FORGOTTEN: f32 = 3.0;
/// How much mismatch of clothes is forgiven in someone who turns up at once just where another was lost.
const PLACE_WEIGHT: f32 = 4.0;

/// The frames that one tracklet, or one person, is in.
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

    pub fn add(&mut self, frame: usize, time: f64, body: SeenBody) {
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
        let first = later.sightings.first().map_or(usize::MAX, |first| first.0);
        self.sightings.truncate(self.sightings.partition_point(|own| own.0 < first));
        self.sightings.append(&mut later.sightings);
        self.ends[1] = later.ends[1];
        self.clothes.learn(&later.clothes);
        self.prominence += later.prominence;
    }
}

/// The people whose `tracklets` these are, in the order in which they come.
pub(super) fn join(tracklets: Vec<Appearances>, times: &[f64]) -> Vec<Person> {
    let frames = times.len() as f64;
    let convincing = (CONVINCING * frames / times.last().unwrap_or(&0.0)).min(frames / 2.0);
    let is_person = |tracklet: &Appearances| {
        tracklet.clear_frames as f64 >= convincing.max(LEAST_CLEAR * tracklet.sightings.len() as f64)
    };
    let mut people: Vec<Appearances> = Vec::new();
    for tracklet in tracklets.into_iter().filter(is_person) {
        let candidates = people.iter_mut().map(|person| (person.mismatch(&tracklet), person));
        match candidates.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((mismatch, person)) if mismatch < 1.0 => person.append(tracklet),
            _ => people.push(tracklet),
        }
    }
    people.into_iter().map(|Appearances { sightings, prominence, .. }| Person { sightings, prominence }).collect()
}
