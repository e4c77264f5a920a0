//! From a body's landmarks to the three drawn views, VMC and a recording.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use posewright::Error;
use posewright_core::{Clip, Frame, JointState, Landmark, Measure, Points, face};
use posewright_formats::{Character, Format, Motion};
use posewright_stream::{Output, Pipeline, PipelineOptions, Tracked, VmcSender, read_spool};
use posewright_vision::EXPRESSIONS;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::body::{mirrored, parts};
use super::session::{Stage, brief};
use super::wire::{Contents, WireFrame};
use crate::api::Figure;
use crate::figure::{figure, node_numbers};
use crate::studio::Studio;

/// Of live repair, in hertz.
const RATE: f64 = 30.0;
/// Live repair takes a longer wait than this, in seconds, for a loss. A tracker that is so slow is shown sped up.
const LONGEST_STEP: f64 = 0.3;
/// The joints that are worked out from the hips and shoulders.
const TRUNK: [Landmark; 6] =
    [Landmark::Hips, Landmark::Spine, Landmark::Chest, Landmark::Neck, Landmark::LeftShoulder, Landmark::RightShoulder];

/// How a page wants its performer followed.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CaptureSettings {
    /// What the project calls the character. With none, the mannequin.
    pub character: Option<String>,
    /// Whether the live poses and VMC are a mirror's. A recording never is.
    pub mirror: bool,
    /// Whether the live skeleton has fingers.
    pub fingers: bool,
    /// A VMC receiver: a port of this computer, or an IP address and a port.
    pub vmc: Option<String>,
}

pub(super) struct Capture {
    settings: CaptureSettings,
    avatar: Option<Character>,
    pipeline: Pipeline,
    /// Of the pictures that the pipeline is made for, in pixels.
    size: Option<[u32; 2]>,
    tracked: Tracked,
    sender: Option<VmcSender>,
    /// The last frame's time on the page's clock and on the pipeline's.
    clock: Option<(f64, f64)>,
}

fn pipeline(fingers: bool, size: Option<[u32; 2]>, avatar: Option<&Character>) -> Result<Pipeline, Error> {
    let mut options = PipelineOptions::default();
    (options.read.fps, options.character) = (Some(RATE), avatar.cloned());
    let solve = &mut options.repair.solve;
    (solve.measure, solve.fingers) = (Measure::Tracked, Some(fingers));
    solve.camera.size = size;
    // To face the camera is to face the viewer, whichever way the performer walked in.
    solve.keep_heading = true;
    Pipeline::new(&options)
}

/// Names are not looked up, so that the studio asks no server for anything.
fn vmc_address(text: &str) -> Result<SocketAddr, Error> {
    let text = text.trim();
    let local = text.strip_prefix("localhost:").unwrap_or(text).parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    local.or_else(|_| text.parse()).map_err(|_| {
        Error::usage(
            "VMC is not being sent. Give a port, such as 39539, or an IP address and a port, such as 127.0.0.1:39539.",
        )
    })
}

impl Capture {
    /// Puts on the character of this name, or the mannequin.
    fn wear(&mut self, studio: &Studio, name: Option<&str>) -> Result<Figure, Error> {
        let character = name.map(|name| studio.character(name)).transpose()?.and_then(|read| read.character().cloned());
        // The performer's own skeleton changes as it settles, and each change would need a new skin.
        let skeleton = match &character {
            Some(character) => character.skeleton().clone(),
            None => pipeline(self.settings.fingers, self.size, None)?.output().performer.clone(),
        };
        let rest = skeleton.rest_local();
        let still = Clip::new(skeleton, RATE.recip(), rest)?;
        let figure = figure(studio, &still, character.as_ref(), name.unwrap_or_default())?;
        let avatar = character.unwrap_or_else(|| Character::of_clip(&still));
        self.pipeline.set_character(Some(&avatar))?;
        self.avatar = Some(avatar);
        Ok(figure)
    }

    fn tick(&mut self, time: f64) -> f64 {
        let step = |last: f64| if time > last { (time - last).clamp(1e-4, LONGEST_STEP) } else { RATE.recip() };
        let now = self.clock.map_or(0.0, |(last, now)| now + step(last));
        self.clock = Some((time, now));
        now
    }
}

impl Stage for Capture {
    type Settings = CaptureSettings;
    const NAME: &str = "capture";
    const NOBODY: &str = "Nobody was found, so there is no take. Show at least the head and shoulders, in good light.";

    fn new() -> Result<Self, Error> {
        let (settings, pipeline) = (CaptureSettings::default(), pipeline(false, None, None)?);
        Ok(Self {
            settings,
            avatar: None,
            pipeline,
            size: None,
            tracked: Tracked::default(),
            sender: None,
            clock: None,
        })
    }

    fn configure(
        &mut self,
        studio: &Studio,
        settings: CaptureSettings,
        problems: &mut Vec<Error>,
    ) -> Result<Value, Error> {
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if (before.mirror, before.fingers) != (settings.mirror, settings.fingers) {
            self.restart()?;
        }
        let figure = self.wear(studio, settings.character.as_deref()).or_else(|error| {
            problems.push(error);
            self.settings.character = None;
            self.wear(studio, None)
        })?;
        if before.vmc != settings.vmc || self.sender.is_none() {
            let sender = settings.vmc.as_deref().map(|text| VmcSender::new(vmc_address(text)?, None));
            self.sender = sender.and_then(|sender| sender.map_err(|error| problems.push(error)).ok());
        }
        let index = |joint: Landmark| Landmark::BODY.iter().position(|&other| other == joint);
        let parents: Vec<_> = Landmark::BODY.iter().map(|joint| joint.ancestors().find_map(index)).collect();
        // A skeleton at rest may have its hips at the origin, so the page is given a pose that stands on the floor.
        let mut idle = pipeline(settings.fingers, self.size, self.avatar.as_ref())?;
        idle.step_frame(0.0, &Frame::default())?;
        let standing = brief(node_numbers(idle.output().local, self.avatar.as_ref()));
        Ok(json!({ "figure": figure, "standing": standing, "parents": parents, "sending": self.sender.is_some() }))
    }

    fn restart(&mut self) -> Result<(), Error> {
        (self.pipeline, self.clock) = (pipeline(self.settings.fingers, self.size, self.avatar.as_ref())?, None);
        Ok(())
    }

    fn step(&mut self, frame: &WireFrame) -> Result<(Value, Value), Error> {
        let Contents::Sighting(sighting) = &frame.contents else {
            return Err(Error::input("capture takes landmarks, not pictures"));
        };
        let size = Some([frame.size.0 as u32, frame.size.1 as u32]);
        if std::mem::replace(&mut self.size, size) != size {
            self.restart()?;
        }
        let given = self.tracked.frame(&parts(sighting, frame.size))?;
        let shown = if self.settings.mirror { mirrored(&given) } else { given };
        let time = self.tick(frame.time);
        let face = || sighting.face.iter().flat_map(|face| EXPRESSIONS.into_iter().zip(face.1));
        let named = |(name, weight): (&str, f32)| {
            (if self.settings.mirror { face::mirrored(name) } else { name.into() }, weight)
        };
        let shown_face: Vec<(String, f32)> = face().map(named).collect();
        self.pipeline.see_face(time, shown_face.iter().map(|(name, weight)| (&**name, *weight)));
        self.pipeline.step_frame(time, &shown)?;
        let output = self.pipeline.output();
        if let Some(sender) = &mut self.sender {
            sender.send(&output);
        }
        Ok((
            describe(&output, sighting.body.is_some()),
            json!(frame.number.map(|_| line_of(&given, face(), self.size))),
        ))
    }

    fn begin(&mut self) -> Result<Value, Error> {
        Ok(json!({ "measure": Measure::Tracked.name(), "character": self.settings.character }))
    }

    fn develop(_: &Studio, spool: &Path, _: &Value) -> Result<(Format, Vec<u8>), Error> {
        let Motion::Take(take) = read_spool(spool)? else { return Err(Error::input("this holds no points")) };
        let (format, mut bytes) = (if take.face().is_empty() { Format::Csv } else { Format::Json }, Vec::new());
        posewright::internal::write_take(&take, format, &mut bytes).map(|()| (format, bytes))
    }
}

/// The unrepaired points, each with its confidence, and the face.
fn line_of(frame: &Frame, face: impl Iterator<Item = (&'static str, f32)>, size: Option<[u32; 2]>) -> Value {
    let point = |&joint: &Landmark| {
        Some((joint.name().into(), brief(frame.points.get(joint)?.extend(frame.confidence(joint)).to_array())))
    };
    let face: Map<String, Value> =
        face.map(|(name, weight)| (name.into(), json!((f64::from(weight) * 1e3).round() / 1e3))).collect();
    let points: Map<String, Value> = Landmark::ALL.iter().filter_map(point).collect();
    json!({ "seen": Landmark::BODY.iter().any(|&joint| frame.points.has(joint)), "size": size, "points": points, "face": face })
}

fn describe(output: &Output, is_seen: bool) -> Value {
    let pose = output.repaired;
    // The tracker never has a spine, which is no loss: the raw skeleton borrows the repaired one's.
    let has_face = pose.seen().has(Landmark::Nose);
    let state = |joint: Landmark| match pose.verdict(joint).state {
        JointState::Undetected if TRUNK.contains(&joint) || (joint == Landmark::Head && has_face) => {
            JointState::Trusted
        }
        state => state,
    };
    let mut raw: Points = *pose.seen();
    for &joint in Landmark::BODY.iter().filter(|&&joint| state(joint) != JointState::Undetected) {
        raw[joint] = raw.get(joint).unwrap_or(pose.points()[joint]);
    }
    let states = Landmark::BODY.iter().map(|&joint| state(joint) as u8);
    let places = |points: &Points| brief(Landmark::BODY.iter().flat_map(|&joint| points[joint].to_array()));
    let own = output.character.map_or(&[][..], Character::morph_names);
    let weights = output.face.iter().map(|(name, weight)| (&**name, std::slice::from_ref(weight)));
    let morphs = face::summed(weights, |name| face::counterparts(name, own));
    json!({
        "morphs": morphs.into_iter().map(|(at, weights)| json!([own[at], weights[0]])).collect::<Value>(),
        "seen": is_seen && pose.has_body(),
        "raw": places(&raw),
        "repaired": places(pose.points()),
        "states": states.collect::<Value>(),
        "nodes": brief(node_numbers(output.local, output.character)),
    })
}
