//! From a tracker's frames to an avatar's poses.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec2;
use posewright::{
    Character, Clip, Error, Frame, Landmark, Note, ReadOptions, RepairOptions, Retargeter, Skeleton, Transform, Vec3,
};
use posewright_core::{Measure, face};
use posewright_edit::{Eyes, RetargetOptions};
use posewright_formats::LiveLayout;
use posewright_repair::{LivePose, LiveWeight};
use posewright_vision::{EXPRESSIONS, Sighting};

use crate::engine::{Engine, PointEngine, RigEngine};
use crate::timeline::Timeline;
use crate::tracked::Tracked;

/// The rate of most webcams and depth sensors, in hertz. Slower streams are repaired at this rate too.
const USUAL_RATE: f64 = 30.0;
/// The rates, in hertz, that repair takes from a stream.
const OWN_RATES: RangeInclusive<f64> = 22.0..=250.0;
/// A stream whose rate is within this share of the usual one is left at that.
const NEAR_RATE: f64 = 0.1;
/// The layout is chosen again when this many more points are seen: half a hand.
const MORE_POINTS: usize = 10;

/// How a stream is repaired, and whom it moves.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PipelineOptions {
    /// The points' `layout` and `unit`, and the `fps` at which repair runs. With no `fps`, the first frames show it.
    pub read: ReadOptions,
    /// How to repair. Unless it says otherwise, the skeleton has fingers if the layout has.
    pub repair: RepairOptions,
    /// The avatar. With none, the output is on the performer's own skeleton.
    pub character: Option<Character>,
    /// How motion is put on the avatar.
    pub retarget: RetargetOptions,
}

/// A frame as it came, before repair.
#[derive(Debug, Clone, Copy)]
pub enum Given<'a> {
    /// Landmarks in the sensor's own space, and what their numbers mean.
    Points(&'a Frame, Measure),
    /// A pose of the performer's skeleton, local to each parent.
    Pose(&'a [Transform]),
}

/// One frame at every stage.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Seconds since the first frame. It always rises.
    pub time: f64,
    /// The size in pixels of the picture that the given points are in, if it is known.
    pub picture_size: Option<[u32; 2]>,
    /// What came in.
    pub given: Given<'a>,
    /// The repaired pose of `performer`, with the raw points in the same world and each joint's state.
    pub repaired: &'a LivePose,
    /// The performer's skeleton. One that is solved from points changes while its bone lengths settle.
    pub performer: &'a Skeleton,
    /// Changes whenever `performer` does.
    pub performer_id: u64,
    /// The avatar, if there is one.
    pub character: Option<&'a Character>,
    /// The avatar's skeleton, or else the performer's.
    pub skeleton: &'a Skeleton,
    /// Changes whenever `skeleton` does.
    pub skeleton_id: u64,
    /// The pose of `skeleton`, local to each parent.
    pub local: &'a [Transform],
    /// Where the space of that pose is, for a body that faces +Z. Only a VMC sender moves it.
    pub root: Transform,
    /// The weight of each expression.
    pub face: &'a [(String, f32)],
}

#[derive(Debug, Clone)]
struct Avatar {
    character: Character,
    id: u64,
    retargeter: Retargeter,
    eyes: Eyes,
    local: Vec<Transform>,
}

/// Repairs and retargets a stream with no delay. Once bone lengths have settled, a step allocates nothing.
///
/// Each `step_` method takes the frame's time in seconds, on any clock, and gives `None` for a late or repeated frame.
#[derive(Debug, Clone)]
pub struct Pipeline {
    options: PipelineOptions,
    frame_time: f64,
    timeline: Timeline,
    /// The layout, with the names that it was chosen for.
    layout: Option<(LiveLayout, Vec<String>)>,
    /// How many points were seen in the frame that it was chosen from.
    chosen_from: usize,
    engine: Engine,
    performer_id: u64,
    avatar: Option<Avatar>,
    /// The clip whose poses are to come, if they are known.
    playing: Option<Clip>,
    pub(crate) root: Transform,
    face: Vec<(String, f32)>,
    /// For each of those, how it turns the gaze.
    looks: Vec<Vec2>,
    /// What steadies them, and when it last did.
    weights: Vec<LiveWeight>,
    face_time: f64,
    /// For a tracker's sightings.
    tracked: Tracked,
}

impl Pipeline {
    /// Checks the options, and that the avatar is a humanoid.
    pub fn new(options: &PipelineOptions) -> Result<Self, Error> {
        LiveLayout::check(&options.read)?;
        let (frame_time, solve) = (options.read.fps.unwrap_or(USUAL_RATE).recip(), &options.repair.solve);
        let engine = PointEngine::new(frame_time, solve.measure, solve.fingers.unwrap_or(false), &options.repair)?;
        let mut pipeline = Self {
            options: options.clone(),
            frame_time,
            timeline: Timeline::default(),
            layout: None,
            chosen_from: 0,
            engine: Engine::Points(Box::new(engine)),
            performer_id: fresh_id(),
            avatar: None,
            playing: None,
            root: Transform::IDENTITY,
            face: Vec::new(),
            looks: Vec::new(),
            weights: Vec::new(),
            face_time: 0.0,
            tracked: Tracked::default(),
        };
        pipeline.set_character(options.character.as_ref())?;
        Ok(pipeline)
    }

    /// Changes the avatar, and keeps what has been learned of the performer. After an error the old one stays.
    pub fn set_character(&mut self, character: Option<&Character>) -> Result<(), Error> {
        self.avatar = match character {
            Some(character) => Some(Avatar {
                retargeter: self.fit(character)?,
                character: character.clone(),
                eyes: Eyes::of(character),
                id: fresh_id(),
                local: character.skeleton().rest_local(),
            }),
            None => None,
        };
        Ok(())
    }

    /// Says that the poses to come are those of `clip`, so that they are retargeted as the whole of it would be.
    pub(crate) fn expect(&mut self, clip: &Clip) {
        self.playing = Some(clip.clone());
    }

    /// Gives the frames to come these expressions.
    pub fn set_face<'a>(&mut self, face: impl IntoIterator<Item = (&'a str, f32)>) {
        let mut count = 0;
        for (name, weight) in face {
            if self.face.get(count).is_none_or(|own| own.0 != name) {
                self.face.truncate(count);
                self.looks.truncate(count);
                self.face.push((name.into(), weight));
                self.looks.push(face::gaze(name));
            }
            self.face[count].1 = weight;
            count += 1;
        }
        self.face.truncate(count);
        self.looks.truncate(count);
    }

    /// Takes what our own tracker saw in a picture of this `size`: the body, its hands and its face, or nobody.
    pub fn step_sighting(
        &mut self,
        time: f64,
        sighting: Option<&Sighting>,
        size: (usize, usize),
    ) -> Result<Option<Output<'_>>, Error> {
        let parts = sighting.map(|sighting| sighting.parts(size)).unwrap_or_default();
        let (frame, face) = (self.tracked.frame(&parts)?, self.tracked.face(sighting));
        self.see_face(time, face.into_iter().flat_map(|weights| EXPRESSIONS.into_iter().zip(weights)));
        let fingers = self.options.repair.solve.fingers.unwrap_or(!self.options.read.body_only);
        self.step_landmarks(time, &frame, Measure::Tracked, fingers)
    }

    /// As [`Self::set_face`], for a tracker's readings at `time`, always in one order. They are steadied, and a face that
    /// is lost, and so gives NaN or nothing, eases to neutral.
    pub fn see_face<'a>(&mut self, time: f64, readings: impl IntoIterator<Item = (&'a str, f32)>) {
        let dt = (time - std::mem::replace(&mut self.face_time, time)).clamp(1e-3, 1.0) as f32;
        let mut readings = readings.into_iter().peekable();
        match readings.peek() {
            Some(_) => self.set_face(readings),
            None => self.face.iter_mut().for_each(|own| own.1 = f32::NAN),
        }
        self.weights.resize(self.face.len(), LiveWeight::default());
        self.face.iter_mut().zip(&mut self.weights).for_each(|(own, weight)| own.1 = weight.step(own.1, dt));
    }

    /// Takes a tracker's points in its own axes and unit.
    ///
    /// `names` is empty if the points are in their layout's order, and `confidence` may be empty. A missing point is
    /// NaN, and a frame with nobody in it may have no points. The layout is chosen when a body is first seen, and again
    /// if the names or their number change. Points that fit no layout are an error, which harms no later frame.
    pub fn step_points(
        &mut self,
        time: f64,
        names: &[String],
        positions: &[Vec3],
        confidence: &[f32],
    ) -> Result<Option<Output<'_>>, Error> {
        self.choose_layout(names, positions)?;
        let Some((layout, _)) = &mut self.layout else { return self.step_frame(time, &Frame::default()) };
        let solve = &self.options.repair.solve;
        let measure = if solve.measure == Measure::Unknown { layout.measure() } else { solve.measure };
        let has_fingers = layout.has(Landmark::LeftIndexDistal) || layout.has(Landmark::RightIndexDistal);
        let (frame, fingers) = (layout.frame(positions, confidence), solve.fingers.unwrap_or(has_fingers));
        self.step_landmarks(time, &frame, measure, fingers)
    }

    /// Takes points that are landmarks already. The options say what their numbers mean, and whether fingers count.
    pub fn step_frame(&mut self, time: f64, frame: &Frame) -> Result<Option<Output<'_>>, Error> {
        let solve = &self.options.repair.solve;
        self.step_landmarks(time, frame, solve.measure, solve.fingers.unwrap_or(false))
    }

    /// Takes a pose of a humanoid `skeleton`, local to each parent, in metres with Y up and the floor at zero.
    pub fn step_pose(
        &mut self,
        time: f64,
        skeleton: &Skeleton,
        local: &[Transform],
    ) -> Result<Option<Output<'_>>, Error> {
        let Some((dt, new_rate)) = self.advance(time) else { return Ok(None) };
        let is_new = new_rate || !matches!(&self.engine, Engine::Rig(engine) if engine.skeleton == *skeleton);
        if is_new {
            // A skeleton whose rest pose is no pose, and that came from no clip, learns how it stands from this one.
            let first = Clip::new(skeleton.clone(), self.frame_time, local.to_vec());
            let skeleton = first.as_ref().map_or(skeleton, Clip::skeleton);
            self.engine = Engine::Rig(Box::new(RigEngine::new(self.frame_time, skeleton, &self.options.repair)?));
        }
        if let Engine::Rig(engine) = &mut self.engine {
            engine.step(dt, local);
        }
        self.move_avatar(dt, is_new)
    }

    /// The latest frame, or a T-pose before the first.
    pub fn output(&self) -> Output<'_> {
        let (repaired, performer, avatar) = (self.engine.pose(), self.engine.skeleton(), self.avatar.as_ref());
        Output {
            time: self.timeline.now(),
            picture_size: self.options.repair.solve.camera.size,
            given: match &self.engine {
                Engine::Points(engine) => Given::Points(&engine.frame, engine.measure),
                Engine::Rig(engine) => Given::Pose(&engine.given),
            },
            repaired,
            performer,
            performer_id: self.performer_id,
            character: avatar.map(|avatar| &avatar.character),
            skeleton: avatar.map_or(performer, |avatar| avatar.character.skeleton()),
            skeleton_id: avatar.map_or(self.performer_id, |avatar| avatar.id),
            local: avatar.map_or(repaired.local(), |avatar| &avatar.local),
            root: self.root,
            face: &self.face,
        }
    }

    /// Seconds between the steps of repair.
    pub fn frame_time(&self) -> f64 {
        self.frame_time
    }

    /// What has been guessed so far, and what cannot be carried over to the avatar.
    pub fn notes(&self) -> Vec<Note> {
        let layout = self.layout.iter().flat_map(|(layout, _)| layout.notes());
        let avatar = self.avatar.iter().flat_map(|avatar| avatar.retargeter.notes());
        layout.chain(avatar).cloned().chain(self.engine.notes()).collect()
    }

    /// For times that are known to be in seconds.
    pub(crate) fn trust_clock(&mut self) {
        self.timeline.counts_seconds = true;
    }

    fn choose_layout(&mut self, names: &[String], positions: &[Vec3]) -> Result<(), Error> {
        let seen = positions.iter().filter(|point| point.is_finite() && **point != Vec3::ZERO).count();
        let fits =
            |(layout, known): &(LiveLayout, Vec<String>)| layout.point_count() == positions.len() && known == names;
        let fits = self.layout.as_ref().is_some_and(fits);
        // Which of a list's hands is the left shows only once a hand is seen.
        if seen > 0 && (!fits || seen >= self.chosen_from + MORE_POINTS) {
            match LiveLayout::new(names, positions, &self.options.read) {
                Ok(layout) => self.layout = Some((layout, names.to_vec())),
                Err(_) if fits => {}
                Err(error) => return Err(error.into()),
            }
            self.chosen_from = seen;
        }
        Ok(())
    }

    fn step_landmarks(
        &mut self,
        time: f64,
        frame: &Frame,
        measure: Measure,
        fingers: bool,
    ) -> Result<Option<Output<'_>>, Error> {
        let Some((dt, new_rate)) = self.advance(time) else { return Ok(None) };
        // Hands that leave the picture do not take the fingers off the skeleton.
        let suits = |engine: &PointEngine| engine.measure == measure && (engine.fingers || !fingers);
        let mut is_new = new_rate || !matches!(&self.engine, Engine::Points(engine) if suits(engine));
        if is_new {
            let engine = PointEngine::new(self.frame_time, measure, fingers, &self.options.repair)?;
            self.engine = Engine::Points(Box::new(engine));
        }
        if let Engine::Points(engine) = &mut self.engine {
            is_new |= engine.step(self.timeline.now(), frame)?;
        }
        self.move_avatar(dt, is_new)
    }

    /// The seconds since the last frame, and whether the stream has just shown another rate than was assumed.
    fn advance(&mut self, time: f64) -> Option<(f64, bool)> {
        let dt = self.timeline.advance(time, self.frame_time)?;
        let is_better = |own: &f64| OWN_RATES.contains(&own.recip()) && (own * USUAL_RATE - 1.0).abs() > NEAR_RATE;
        let own = self.timeline.learn_frame_time().filter(|own| self.options.read.fps.is_none() && is_better(own));
        self.frame_time = own.unwrap_or(self.frame_time);
        Some((dt, own.is_some()))
    }

    fn move_avatar(&mut self, dt: f64, is_new_performer: bool) -> Result<Option<Output<'_>>, Error> {
        if is_new_performer {
            self.performer_id = fresh_id();
            let refitted = self.avatar.as_ref().map(|avatar| self.fit(&avatar.character)).transpose()?;
            if let Some((avatar, retargeter)) = self.avatar.as_mut().zip(refitted) {
                avatar.retargeter = retargeter;
            }
        }
        if let Some(avatar) = &mut self.avatar {
            let dt = if dt > 0.0 { dt } else { self.frame_time };
            avatar.local.copy_from_slice(avatar.retargeter.step(self.engine.pose().local(), dt as f32));
            if self.looks.iter().any(|&way| way != Vec2::ZERO) {
                avatar
                    .eyes
                    .turn(&mut avatar.local, self.looks.iter().zip(&self.face).map(|(way, own)| *way * own.1).sum());
            }
        }
        Ok(Some(self.output()))
    }

    fn fit(&self, character: &Character) -> Result<Retargeter, Error> {
        let (source, target, skin) = (self.engine.skeleton(), character.skeleton(), character.meshes());
        Ok(match self.playing.as_ref().filter(|clip| clip.skeleton() == source) {
            Some(clip) => Retargeter::for_clip(clip, target, skin, &self.options.retarget)?,
            None => Retargeter::new(source, target, skin, &self.options.retarget)?,
        })
    }
}

/// Differs between pipelines too, so that one sender or recorder may serve several in turn.
fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
