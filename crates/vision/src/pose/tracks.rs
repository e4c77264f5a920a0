//! What was seen in a video, and the choice of one person in it.

use posewright_core::{Note, Setting};
use serde::{Deserialize, Serialize};

use super::landmarks::Sighting;
use crate::VisionError;

/// The most people that a message describes.
const LISTED: usize = 8;

/// Everyone in a video.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tracks {
    /// The width and the height of the upright picture as it was tracked, in pixels.
    pub size: (usize, usize),
    /// The lens's focal length in millimetres, as on a 35 mm camera, if the file states it.
    pub focal_length: Option<f32>,
    /// Of each frame, in seconds.
    pub times: Vec<f64>,
    /// In the order in which they come, and from left to right.
    pub people: Vec<Person>,
    /// How the video is damaged, if it is.
    pub warning: Option<String>,
}

/// One person through a video.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// The frames that they are in, in order, each with what was seen.
    pub sightings: Vec<(usize, Sighting)>,
    /// The sum over those frames of their size, in pixels.
    pub prominence: f64,
}

/// A person's number, from 1.
pub(super) fn number(person: &str) -> Result<usize, VisionError> {
    person.trim().parse().ok().filter(|&number| number > 0).ok_or_else(|| VisionError::NoSuchPerson {
        wanted: person.into(),
        found: "people by number, from 1 in the order in which they come".into(),
    })
}

impl Tracks {
    /// Each frame's time, and what was seen in it of a person, counted from 0.
    pub fn frames(&self, person: usize) -> impl Iterator<Item = (f64, Option<&Sighting>)> {
        let mut seen = self.people.get(person).into_iter().flat_map(|person| &person.sightings).peekable();
        (0..)
            .zip(&self.times)
            .map(move |(frame, &time)| (time, seen.next_if(|seen| seen.0 == frame).map(|seen| &seen.1)))
    }

    /// How many people there are, and when and where each is first seen.
    fn summary(&self) -> String {
        let entrance = |person: usize| {
            let (time, sighting) = self.frames(person).find_map(|(time, sighting)| Some((time, sighting?)))?;
            let place = ["on the left", "in the middle", "on the right"][((sighting.image[0].x * 3.0) as usize).min(2)];
            Some(format!("{} {place} from {time:.1} s", person + 1))
        };
        let (count, entrances) = (self.people.len(), (0..LISTED).filter_map(entrance).collect::<Vec<_>>().join(", "));
        match count {
            1 => "one person".into(),
            _ => format!("{count} people ({entrances}{})", if count > LISTED { ", ..." } else { "" }),
        }
    }

    /// The index of the person with the `wanted` number, or else of the most prominent, with a note if that is a guess.
    pub fn choose(&self, wanted: Option<&str>) -> Result<(usize, Option<Note>), VisionError> {
        let people = &self.people;
        let prominent = (0..people.len()).min_by(|&a, &b| people[b].prominence.total_cmp(&people[a].prominence));
        let number = wanted.map(number).transpose()?.unwrap_or(prominent.unwrap_or(0) + 1);
        if number > people.len() {
            return Err(VisionError::NoSuchPerson { wanted: number.to_string(), found: self.summary() });
        }
        let text =
            || format!("the video shows {}; person {number} is seen longest and largest, and is read", self.summary());
        Ok((number - 1, (wanted.is_none() && people.len() > 1).then(|| Note::guess(text(), Setting::Person))))
    }
}
