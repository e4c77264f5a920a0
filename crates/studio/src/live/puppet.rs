//! From pictures of markers, or a bare hand's landmarks, to a puppet's pose and a recording.

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;

use posewright::internal::RecordOptions;
use posewright::{Error, Puppet};
use posewright_core::Vec3;
use posewright_formats::Format;
use posewright_puppet::{
    BareHands, Calibration, Control, Feature, Features, Guide, Hand, HandLandmarks, HandOptions, MarkedHand,
    MarkerColours, MarkerTracker, Performer, Picture, Tips, Vec2,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cast::{Cast, cast};
use super::session::{Stage, brief};
use super::spool;
use super::wire::{Contents, Point, WireFrame};
use crate::api::Note;
use crate::figure::node_numbers;
use crate::studio::Studio;

/// Of a recording, in hertz. Springs and waves need that many frames, however few the camera gives.
const RATE: f64 = 30.0;
/// The frames that a spool keeps from before the hand was calibrated, which takes half a second, and in all from before
/// the recording. A minute is time enough to show each finger's range.
const LEAD_IN: (usize, usize) = (120, 1800);

/// Which puppet a page wants, and how its hand is followed.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PuppetSettings {
    /// `robot`, `squid` or what the project calls a character.
    pub puppet: String,
    /// A rig as TOML, for the project to keep from now on. Empty text brings back the puppet's own or the proposed one.
    pub rig: Option<String>,
    /// Whether frames are pictures of three markers, and not landmarks.
    pub markers: bool,
    /// The thumb's, index finger's and middle finger's markers, as RGB. With none, red, green and blue.
    pub colours: Option<[[u8; 3]; 3]>,
    /// Whether markers are calibrated on the paper's lines, and not where they first appear.
    pub lines: bool,
    /// On which side of the unmirrored picture the thumb's line is.
    pub thumb_on_left: bool,
    /// Whether sideways motion and roll are reversed.
    pub mirror: bool,
    /// 0 for none, and 1 for an ordinary camera.
    pub smoothing: f32,
}

impl Default for PuppetSettings {
    fn default() -> Self {
        let (puppet, rig, colours) = ("robot".into(), None, None);
        Self { puppet, rig, markers: false, colours, lines: true, thumb_on_left: false, mirror: false, smoothing: 1.0 }
    }
}

/// What was found of the hands in one picture. A spool keeps these, so that a later studio has the same calibration.
#[derive(Serialize, Deserialize)]
struct Found {
    time: f64,
    size: (usize, usize),
    /// Whether the hand is to be calibrated afresh from here.
    restarted: bool,
    /// In pixels: the markers, or each hand's landmarks.
    tips: [Option<[f32; 2]>; 3],
    hands: Vec<[[f32; 3]; 21]>,
}

enum Follower {
    Markers { tracker: Box<MarkerTracker>, hand: Box<MarkedHand>, guide: Option<Guide> },
    Bare(Box<BareHands>),
}

impl Follower {
    fn new(settings: &PuppetSettings, (width, height): (usize, usize)) -> Result<Self, Error> {
        let mut options = HandOptions::default();
        (options.smoothing, options.mirror, options.live) = (settings.smoothing, settings.mirror, true);
        if !settings.markers {
            return Ok(Self::Bare(Box::new(BareHands::new(&options)?)));
        }
        let guide = settings.lines.then(|| Guide::upright(width, height, settings.thumb_on_left));
        options.calibration = guide.map_or(Calibration::Guess, Calibration::Lines);
        let tracker = MarkerTracker::new(settings.colours.map_or_else(MarkerColours::default, MarkerColours::Rgb))?;
        Ok(Self::Markers { tracker: Box::new(tracker), hand: Box::new(MarkedHand::new(&options)?), guide })
    }

    fn find(&mut self, frame: &WireFrame, is_first: bool) -> Result<Found, Error> {
        let (time, size) = (frame.time, frame.size);
        let mut found = Found { time, size, restarted: is_first, tips: [None; 3], hands: Vec::new() };
        match (self, &frame.contents) {
            (Self::Bare(_), Contents::Sighting(sighting)) => {
                let size = Vec2::new(size.0 as f32, size.1 as f32);
                let in_pixels = |point: Point| (point.image * size).extend(point.extra * size.x).to_array();
                found.hands.extend(sighting.hands.iter().flatten().map(|hand| hand.map(in_pixels)));
            }
            (Self::Markers { tracker, .. }, Contents::Picture(bytes)) => {
                let tips = tracker.step(time, &Picture::new(bytes, size.0, size.1)?)?;
                found.tips = tips.points.map(|tip| tip.map(Into::into));
                found.restarted |= tips.restarted;
            }
            // The settings have just changed, and this frame was on its way.
            _ => {}
        }
        Ok(found)
    }

    /// The features, and for markers what to draw over the picture.
    fn follow(&mut self, found: &Found) -> (Features, Value) {
        match self {
            Self::Bare(hands) => {
                let landmarks = HandLandmarks::new(found.time, found.hands.iter().map(|hand| hand.map(Vec3::from)));
                (hands.step(&landmarks), json!(null))
            }
            Self::Markers { hand, guide, .. } => {
                let mut tips = Tips::new(found.time, found.tips.map(|tip| tip.map(Vec2::from)));
                tips.restarted = found.restarted;
                let features = hand.step(&tips);
                let palm = features.raw(Feature::X).zip(features.raw(Feature::Y));
                let lines = guide.filter(|_| palm.is_none()).map(|guide| {
                    json!({ "palm": guide.palm.to_array(), "angles": guide.angles, "fits": guide.fits(&tips.points) })
                });
                (features, json!({ "size": found.size, "tips": found.tips, "palm": palm, "lines": lines }))
            }
        }
    }
}

struct Player {
    puppet: Puppet,
    performer: Performer,
}

pub(super) struct Theatre {
    settings: PuppetSettings,
    player: Option<Player>,
    /// With the size of picture that it was made for.
    follower: Option<(Follower, (usize, usize))>,
    /// The frames in which the follower learned the hand.
    lead_in: VecDeque<Found>,
    last_time: f64,
}

impl Theatre {
    fn remember(&mut self, found: Found, features: &Features) {
        if found.restarted {
            self.lead_in.clear();
        }
        if self.lead_in.len() >= LEAD_IN.0 && features.raw(Feature::X).is_none() {
            self.lead_in.pop_front();
        }
        if self.lead_in.len() < LEAD_IN.1 {
            self.lead_in.push_back(found);
        }
    }

    /// The project's rig, unless the page gives a sound one in its place.
    fn cast_with(&self, studio: &Studio, edited: Option<&str>, problems: &mut Vec<Error>) -> Result<Cast, Error> {
        let (name, work) = (&self.settings.puppet, studio.store.work());
        let rig = edited.or(work.extras.rigs.get(name).map(String::as_str)).filter(|rig| !rig.is_empty());
        let cast = cast(studio, name, rig, problems)?;
        if edited.is_some() {
            studio.store.change(|work| {
                work.extras.rigs.remove(name);
                work.extras.rigs.extend(rig.map(|rig| (name.clone(), rig.into())));
                Ok(())
            })?;
        }
        Ok(cast)
    }
}

impl Stage for Theatre {
    type Settings = PuppetSettings;
    const NAME: &str = "puppet";
    const NOBODY: &str = "No hand was followed, so there is no take. Wait for the meters to move, then record.";

    fn new() -> Result<Self, Error> {
        let (settings, lead_in) = (PuppetSettings::default(), VecDeque::new());
        Ok(Self { settings, player: None, follower: None, lead_in, last_time: 0.0 })
    }

    fn configure(
        &mut self,
        studio: &Studio,
        settings: PuppetSettings,
        problems: &mut Vec<Error>,
    ) -> Result<Value, Error> {
        // Another puppet needs no new calibration.
        let of_hand =
            |settings: &PuppetSettings| PuppetSettings { puppet: String::new(), rig: None, ..settings.clone() };
        if of_hand(&settings) != of_hand(&self.settings) {
            self.follower = None;
        }
        self.settings = settings;
        let mut refusal = None;
        let (puppet, figure) = (self.cast_with(studio, self.settings.rig.as_deref(), problems))
            .inspect_err(|error| refusal = Some(Note::from(error)))
            .or_else(|_| self.cast_with(studio, None, problems))
            .or_else(|_| cast(studio, &self.settings.puppet, None, problems))?;
        let performer = puppet.performer(&Default::default())?;
        let given = if self.settings.markers { Feature::OF_MARKERS } else { Feature::ALL };
        let meter = |control: Control| {
            let is_used = performer.controls().any(|used| used == control);
            let is_given = given.contains(&control.feature) && (control.hand == Hand::First || !self.settings.markers);
            let (name, signed) = (control.to_string(), control.feature.is_signed());
            let shown = is_given && (is_used || control.hand == Hand::First);
            json!({ "name": name, "signed": signed, "shown": shown, "used": is_used })
        };
        let scene = json!({
            "figure": figure,
            "morphs": puppet.character().morph_names(),
            "meters": Control::all().map(meter).collect::<Value>(),
            "rig": puppet.rig().text(),
            "refusal": refusal,
        });
        self.player = Some(Player { puppet, performer });
        Ok(scene)
    }

    fn restart(&mut self) -> Result<(), Error> {
        self.follower = None;
        Ok(())
    }

    fn step(&mut self, frame: &WireFrame) -> Result<(Value, Value), Error> {
        let kept = self.follower.take().filter(|(_, size)| *size == frame.size);
        let is_first = kept.is_none();
        let follower = kept.map_or_else(|| Follower::new(&self.settings, frame.size), |(kept, _)| Ok(kept))?;
        let follower = &mut self.follower.insert((follower, frame.size)).0;
        let found = follower.find(frame, is_first)?;
        let (features, markers) = follower.follow(&found);
        let is_seen = features.hands.iter().any(|hand| hand.seen);
        let values = brief(Control::all().map(|control| features.normalised(control).unwrap_or(f32::NAN)));
        let line = json!(frame.number.map(|_| json!({ "seen": is_seen, "features": values, "found": [&found] })));
        self.remember(found, &features);
        let Player { puppet, performer } = self.player.as_mut().ok_or_else(no_puppet)?;
        let pose = performer.step(&features, frame.time - std::mem::replace(&mut self.last_time, frame.time));
        let described = json!({
            "seen": is_seen,
            "features": values,
            "markers": markers,
            "nodes": brief(node_numbers(&pose.local, Some(puppet.character()))),
            "scales": brief(pose.scales.iter().copied()),
            "morphs": brief(pose.morphs.iter().copied()),
        });
        Ok((described, line))
    }

    fn begin(&mut self) -> Result<Value, Error> {
        let player = self.player.as_mut().ok_or_else(no_puppet)?;
        // The recording is performed again from rest, and should be what the performer saw.
        player.performer.reset();
        Ok(json!({ "puppet": self.settings.puppet, "rig": player.puppet.rig().text(), "found": self.lead_in }))
    }

    fn replay(&mut self, line: &Value) {
        for found in line["found"].as_array().into_iter().flatten().filter_map(|found| Found::deserialize(found).ok()) {
            if found.restarted || self.follower.is_none() {
                self.follower = Follower::new(&self.settings, found.size).ok().map(|follower| (follower, found.size));
            }
            let Some((follower, _)) = &mut self.follower else { return };
            let features = follower.follow(&found).0;
            self.last_time = found.time;
            self.remember(found, &features);
        }
    }

    fn develop(studio: &Studio, path: &Path, header: &Value) -> Result<(Format, Vec<u8>), Error> {
        let name = header["puppet"].as_str().unwrap_or_default();
        let (puppet, _) = cast(studio, name, header["rig"].as_str(), &mut Vec::new())?;
        let features = |line: Value| {
            let mut features = Features::at(line["time"].as_f64()?);
            for (control, value) in Control::all().zip(line["features"].as_array()?) {
                // A rig reads no raw value.
                features.set(control, 0.0, value.as_f64().map_or(f32::NAN, |value| value as f32));
            }
            Some(features)
        };
        let file = File::open(path).map_err(|error| spool::failure(path, error))?;
        let frames: Vec<Features> = spool::lines(&file).filter_map(features).collect();
        let (mut options, mut bytes) = (RecordOptions::default(), Vec::new());
        options.fps = Some(RATE);
        puppet.record(&frames, &options)?.write(Format::Glb, &Default::default(), &mut bytes)?;
        Ok((Format::Glb, bytes))
    }
}

fn no_puppet() -> Error {
    Error::input("there is no puppet; choose one")
}
