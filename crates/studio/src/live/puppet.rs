//! From pictures of markers, or a bare hand's landmarks, to a puppet's pose and a recording.

use posewright::{
    BareHands, Calibration, Control, Error, Feature, Features, Format, Guide, Hand, HandLandmarks, HandOptions,
    MarkedHand, MarkerColours, MarkerTracker, Performer, Picture, Puppet, RecordOptions, Vec2, Vec3,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::capture::brief;
use super::cast::cast;
use super::session::{Reel, Stage};
use super::wire::{Contents, Point, Sighting, WireFrame};
use crate::Studio;
use crate::figure::node_numbers;

/// Of a recording, in hertz. Springs and waves need that many frames, however few the camera gives.
const RATE: f64 = 30.0;

/// Which puppet a page wants, and how its hand is followed.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PuppetSettings {
    /// `robot`, `squid` or a character's id.
    pub puppet: String,
    /// A rig as TOML, in place of the puppet's own or the proposed one.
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

    /// The features, and for markers what to draw over the picture.
    fn step(&mut self, frame: &WireFrame) -> Result<(Features, Value), Error> {
        match (self, &frame.contents) {
            (Self::Bare(hands), Contents::Sighting(sighting)) => {
                Ok((hands.step(&landmarks(frame, sighting)), json!(null)))
            }
            (Self::Markers { tracker, hand, guide }, Contents::Picture(bytes)) => {
                let tips = tracker.step(frame.time, &Picture::new(bytes, frame.size.0, frame.size.1)?)?;
                let features = hand.step(&tips);
                let palm = features.raw(Feature::X).zip(features.raw(Feature::Y));
                let lines = guide.filter(|_| palm.is_none()).map(|guide| {
                    json!({ "palm": guide.palm.to_array(), "angles": guide.angles, "fits": guide.fits(&tips.points) })
                });
                let tips = tips.points.map(|tip| tip.map(|tip| tip.to_array()));
                Ok((features, json!({ "size": frame.size, "tips": tips, "palm": palm, "lines": lines })))
            }
            // The settings have just changed, and this frame was on its way.
            _ => Ok((Features::at(frame.time), json!(null))),
        }
    }
}

fn landmarks(frame: &WireFrame, sighting: &Sighting) -> HandLandmarks {
    let size = Vec2::new(frame.size.0 as f32, frame.size.1 as f32);
    let in_pixels = |point: Point| -> Vec3 { (point.image * size).extend(point.extra * size.x) };
    HandLandmarks::new(frame.time, sighting.hands.iter().flatten().map(|hand| hand.map(in_pixels)))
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
    last_time: f64,
}

impl Stage for Theatre {
    type Settings = PuppetSettings;
    type Reel = Performance;

    fn new() -> Result<Self, Error> {
        Ok(Self { settings: PuppetSettings::default(), player: None, follower: None, last_time: 0.0 })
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
        let (name, rig) = (&self.settings.puppet, self.settings.rig.as_deref());
        let (cast, refusal) = match cast(studio, name, rig, problems) {
            Err(error) if rig.is_some() => (cast(studio, name, None, problems), Some(error.to_string())),
            cast => (cast, None),
        };
        let (puppet, figure) = cast?;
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

    fn step(&mut self, frame: &WireFrame) -> Result<(Value, Features), Error> {
        let follower = match self.follower.take().filter(|(_, size)| *size == frame.size) {
            Some(kept) => kept,
            None => (Follower::new(&self.settings, frame.size)?, frame.size),
        };
        let (features, markers) = self.follower.insert(follower).0.step(frame)?;
        let Player { puppet, performer } = self.player.as_mut().ok_or_else(no_puppet)?;
        let pose = performer.step(&features, frame.time - std::mem::replace(&mut self.last_time, frame.time));
        let described = json!({
            "seen": is_seen(&features),
            "features": brief(Control::all().map(|control| features.normalised(control).unwrap_or(f32::NAN))),
            "markers": markers,
            "nodes": brief(node_numbers(&pose.local, Some(puppet.character()))),
            "scales": brief(pose.scales.iter().copied()),
            "morphs": brief(pose.morphs.iter().copied()),
        });
        Ok((described, features))
    }

    fn begin(&mut self, _: &Studio, _: &str, _: &str) -> Result<Performance, Error> {
        let player = self.player.as_mut().ok_or_else(no_puppet)?;
        // The recording is performed again from rest, and should be what the performer saw.
        player.performer.reset();
        Ok(Performance { puppet: player.puppet.clone(), frames: Vec::new() })
    }
}

fn no_puppet() -> Error {
    Error::input("there is no puppet; choose one")
}

fn is_seen(features: &Features) -> bool {
    features.hands.iter().any(|hand| hand.seen)
}

/// A puppet, and what the hand has done to it.
pub(super) struct Performance {
    puppet: Puppet,
    frames: Vec<Features>,
}

impl Reel for Performance {
    type Sample = Features;
    const NOBODY: &str = "No hand was followed, so there is no take. Wait for the meters to move, then record.";

    fn push(&mut self, time: f64, mut features: Features) -> Result<bool, Error> {
        features.time = time;
        self.frames.push(features);
        Ok(is_seen(&features))
    }

    fn save(self, studio: &Studio, name: &str) -> Result<Value, Error> {
        let (mut options, mut bytes) = (RecordOptions::default(), Vec::new());
        options.fps = Some(RATE);
        self.puppet.record(&self.frames, &options)?.write(Format::Glb, &Default::default(), &mut bytes)?;
        Ok(studio.add_recorded_file(name, Format::Glb, bytes)?)
    }

    fn discard(self) {}
}
