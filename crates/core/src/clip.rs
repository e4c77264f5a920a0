//! A skeleton and its motion.

use std::collections::BTreeMap;
use std::ops::Range;
use std::slice::ChunksExact;
use std::sync::Arc;

use glam::Vec3;

use crate::annotations::{Annotations, Ingredient};
use crate::clock::{self, Between};
use crate::{
    Character, Contacts, Curves, FileSpace, HumanoidMap, ModelError, Points, Property, Skeleton, Spans, Take,
    Transform, abreast, humanoid,
};

/// A skeleton and at least one evenly timed pose of it, in metres with Y up.
///
/// It carries its [curves](Self::curves), its [contacts](Self::contacts), which stretches were
/// [invented](Self::invented), and its [character](Self::character). An operation passes them on by making its result
/// with [`with_poses`](Self::with_poses), [`retimed`](Self::retimed), [`mixed`](Self::mixed),
/// [`mirrored`](Self::mirrored) or [`on_skeleton`](Self::on_skeleton).
#[derive(Debug, Clone)]
pub struct Clip {
    skeleton: Skeleton,
    frame_time: f64,
    // Frame after frame, each local to the parents.
    poses: Vec<Transform>,
    file_space: FileSpace,
    annotations: Arc<Annotations>,
    character: Option<Arc<Character>>,
}

/// The same motion on another character is still the same clip.
impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        (&self.skeleton, self.frame_time, self.file_space) == (&other.skeleton, other.frame_time, other.file_space)
            && (&self.poses, &self.annotations) == (&other.poses, &other.annotations)
    }
}

impl Clip {
    /// `poses` holds one local transform for each joint, frame after frame; `frame_time` is in seconds.
    pub fn new(skeleton: Skeleton, frame_time: f64, poses: Vec<Transform>) -> Result<Self, ModelError> {
        let per_frame = skeleton.joint_count();
        if !(frame_time.is_finite() && frame_time > 0.0) {
            return Err(ModelError::FrameTime(frame_time));
        }
        if poses.is_empty() {
            return Err(ModelError::Empty("frames"));
        }
        if !poses.len().is_multiple_of(per_frame) {
            return Err(ModelError::Shape { found: poses.len(), per_frame });
        }
        if let Some(at) = poses.iter().position(|local| !local.is_usable()) {
            return Err(ModelError::NotFinite(skeleton.joints()[at % per_frame].name.clone()));
        }
        let skeleton = humanoid::learn_t_pose(skeleton, &poses);
        Ok(Self {
            skeleton,
            frame_time,
            poses,
            file_space: FileSpace::CENTIMETRES,
            annotations: Arc::default(),
            character: None,
        })
    }

    /// The same motion, to be written in `space` where the format leaves a choice. The default is centimetres, Y up.
    pub fn with_file_space(mut self, space: FileSpace) -> Self {
        self.file_space = space;
        self
    }

    /// The same motion, and its character, under another humanoid map.
    pub fn with_humanoid(self, map: &HumanoidMap) -> Self {
        let character = self.character.map(|character| Arc::new(Arc::unwrap_or_clone(character).with_humanoid(map)));
        Self { skeleton: humanoid::learn_t_pose(self.skeleton.with_humanoid(map), &self.poses), character, ..self }
    }

    /// The same motion on `character`, which must have its joints, or on none.
    pub fn with_character(self, character: Option<Character>) -> Result<Self, ModelError> {
        if character.as_ref().is_some_and(|character| !character.skeleton().has_same_joints(&self.skeleton)) {
            return Err(ModelError::OtherSkeleton);
        }
        Ok(Self { character: character.map(Arc::new), ..self })
    }

    /// The same motion with these curves, in place of any that it had.
    pub fn with_curves(mut self, curves: Curves) -> Result<Self, ModelError> {
        for (property, values) in &curves {
            let is_stray = matches!(*property, Property::Scale { joint, axis } if joint >= self.skeleton.joint_count() || axis > 2);
            if is_stray || values.len() != self.frame_count() || !values.iter().all(|value| value.is_finite()) {
                return Err(ModelError::Curve(property.to_string()));
            }
        }
        Arc::make_mut(&mut self.annotations).curves = curves;
        Ok(self)
    }

    /// The same motion with these contacts, or with none known. Frames past the last are left out.
    pub fn with_contacts(mut self, contacts: Option<Contacts>) -> Self {
        let frames = self.frame_count();
        let within = |contacts: Contacts| Contacts::from_fn(|foot, part| contacts.feet[foot][part].within(frames));
        Arc::make_mut(&mut self.annotations).contacts = contacts.map(within);
        self
    }

    /// The same motion with these frames of these joints marked as invented too. Any past the last are left out.
    pub fn with_invented(mut self, more: impl IntoIterator<Item = (usize, Spans)>) -> Self {
        let (frames, joints) = (self.frame_count(), self.skeleton.joint_count());
        let invented = &mut Arc::make_mut(&mut self.annotations).invented;
        for (joint, spans) in more.into_iter().filter(|&(joint, _)| joint < joints) {
            let known = invented.entry(joint).or_default();
            *known = known.ranges().iter().chain(spans.within(frames).ranges()).cloned().collect();
        }
        invented.retain(|_, spans| !spans.is_empty());
        self
    }

    /// Other poses for the same frames, with all else kept.
    ///
    /// Another number of frames keeps the character, and nothing that goes by frame: use [`retimed`](Self::retimed).
    pub fn with_poses(&self, poses: Vec<Transform>) -> Result<Self, ModelError> {
        let annotations = if poses.len() == self.poses.len() { self.annotations.clone() } else { Arc::default() };
        Ok(Self { annotations, ..self.successor(self.frame_time, poses)? })
    }

    /// Other frames, `frame_time` apart. `source_time` gives the moment of this clip, in seconds, that each shows.
    pub fn retimed(
        &self,
        frame_time: f64,
        poses: Vec<Transform>,
        source_time: impl Fn(usize) -> f64,
    ) -> Result<Self, ModelError> {
        self.successor(frame_time, poses)?.annotated_from(&[self], &|_, frame| (source_time(frame), 1.0))
    }

    /// Frames at this clip's rate and on its character, mixed from `sources`, which have its joints.
    ///
    /// For a source's place and a new frame, `cue` gives the source's moment in seconds and its weight. A frame's
    /// weights sum to 1.
    pub fn mixed(
        &self,
        poses: Vec<Transform>,
        sources: &[&Self],
        cue: impl Fn(usize, usize) -> (f64, f32),
    ) -> Result<Self, ModelError> {
        self.successor(self.frame_time, poses)?.annotated_from(sources, &cue)
    }

    /// The `poses` of its mirror image, in which each joint does what its entry in `partners` did.
    pub fn mirrored(&self, poses: Vec<Transform>, partners: &[usize]) -> Result<Self, ModelError> {
        let clip = self.with_poses(poses)?;
        let partners = &partners[..partners.len().min(self.skeleton.joint_count())];
        let annotations = clip.annotations.mirrored(partners, self.character().map_or(&[], Character::morph_names));
        Ok(Self { annotations: Arc::new(annotations), ..clip })
    }

    /// The same frames as `poses` of `skeleton`. The character stays only if the joints are still its own.
    pub fn on_skeleton(&self, skeleton: Skeleton, poses: Vec<Transform>) -> Result<Self, ModelError> {
        let mut clip = Self::new(skeleton, self.frame_time, poses)?.with_file_space(self.file_space);
        if clip.frame_count() != self.frame_count() {
            return Err(ModelError::Shape { found: clip.poses.len(), per_frame: clip.skeleton.joint_count() });
        }
        if clip.skeleton.has_same_joints(&self.skeleton) {
            clip.annotations = self.annotations.clone();
            clip.character = self.character.clone();
        } else {
            clip.annotations = Arc::new(self.annotations.moved(&self.skeleton, &clip.skeleton));
        }
        Ok(clip)
    }

    /// A clip with this one's skeleton, file space and character.
    fn successor(&self, frame_time: f64, poses: Vec<Transform>) -> Result<Self, ModelError> {
        let clip = Self::new(self.skeleton.clone(), frame_time, poses)?;
        Ok(Self { file_space: self.file_space, character: self.character.clone(), ..clip })
    }

    fn annotated_from(self, sources: &[&Self], cue: &dyn Fn(usize, usize) -> (f64, f32)) -> Result<Self, ModelError> {
        if sources.iter().any(|source| source.skeleton.joint_count() != self.skeleton.joint_count()) {
            return Err(ModelError::OtherSkeleton);
        }
        if sources.iter().all(|source| *source.annotations == Annotations::default()) {
            return Ok(self);
        }
        let mut ingredients = Vec::with_capacity(sources.len());
        for (place, source) in sources.iter().enumerate() {
            let taps = |frame: usize| {
                let (time, weight) = cue(place, frame);
                let Between { before, after, share } = source.frames_around(time);
                [(before, weight * (1.0 - share)), (after, weight * share)]
            };
            let taps = (0..self.frame_count()).map(taps).collect();
            ingredients.push(Ingredient { annotations: &source.annotations, taps });
        }
        let Annotations { curves, contacts, invented } = Annotations::mix(&ingredients, self.frame_count());
        Ok(self.with_curves(curves)?.with_contacts(contacts).with_invented(invented))
    }

    /// Its morphs' and expressions' weights, and its joints' scales.
    pub fn curves(&self) -> &Curves {
        &self.annotations.curves
    }

    /// The name and the values of each curve that is a weight.
    pub fn weights(&self) -> impl Iterator<Item = (&str, &[f32])> {
        self.curves().iter().filter_map(|(property, values)| match property {
            Property::Weight(name) => Some((name.as_str(), &values[..])),
            Property::Scale { .. } => None,
        })
    }

    /// Each joint that a curve scales, with its factors along its own axes in each frame.
    pub fn scales(&self) -> BTreeMap<usize, Vec<Vec3>> {
        let mut scales = BTreeMap::new();
        for (property, values) in self.curves() {
            if let Property::Scale { joint, axis } = *property {
                let factors = scales.entry(joint).or_insert_with(|| vec![Vec3::ONE; values.len()]);
                factors.iter_mut().zip(values.iter()).for_each(|(factor, &value)| factor[axis] = value);
            }
        }
        scales
    }

    /// When its feet are planted, if that is known.
    pub fn contacts(&self) -> Option<&Contacts> {
        self.annotations.contacts.as_ref()
    }

    /// For each joint that has any, the frames in which its motion was made up and not captured.
    pub fn invented(&self) -> &BTreeMap<usize, Spans> {
        &self.annotations.invented
    }

    /// Whether it moves, and ends in its first pose, but for its place and its heading.
    pub fn is_loop(&self) -> bool {
        /// In radians.
        const CLOSED: f32 = 0.01;
        let hips = self.skeleton.humanoid().get(crate::Landmark::Hips).unwrap_or(0);
        let is_first = |frame: usize| {
            let turn = |joint: usize| {
                crate::rotation::distance(self.pose(0)[joint].rotation, self.pose(frame)[joint].rotation)
            };
            (0..self.skeleton.joint_count()).all(|joint| turn(joint) < CLOSED || self.skeleton.carries(joint, hips))
        };
        is_first(self.frame_count() - 1) && !(1..self.frame_count()).all(is_first)
    }

    /// The figure that it is on.
    pub fn character(&self) -> Option<&Character> {
        self.character.as_deref()
    }

    /// Where `time` seconds falls among its frames.
    pub fn frames_around(&self, time: f64) -> Between {
        Between::at_index(time / self.frame_time, self.frame_count())
    }

    /// Its skeleton.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The unit and axes in which it is written.
    pub fn file_space(&self) -> FileSpace {
        self.file_space
    }

    /// Seconds from one frame to the next.
    pub fn frame_time(&self) -> f64 {
        self.frame_time
    }

    /// The number of frames, at least one.
    pub fn frame_count(&self) -> usize {
        self.poses.len() / self.skeleton.joint_count()
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        (self.frame_count() - 1) as f64 * self.frame_time
    }

    /// One frame, local to each parent.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn pose(&self, frame: usize) -> &[Transform] {
        let joints = self.skeleton.joint_count();
        &self.poses[frame * joints..][..joints]
    }

    /// Every frame in turn, local to each parent.
    pub fn poses(&self) -> ChunksExact<'_, Transform> {
        self.poses.chunks_exact(self.skeleton.joint_count())
    }

    /// Every frame's joints in a row, local to each parent.
    pub fn all_poses(&self) -> &[Transform] {
        &self.poses
    }

    /// One frame in the world.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn world_pose(&self, frame: usize) -> Vec<Transform> {
        self.skeleton.world_pose(self.pose(frame))
    }

    /// The humanoid landmarks of every frame in turn, in the world.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Points> {
        let mut world = self.skeleton.rest_local();
        self.poses().map(move |local| {
            self.skeleton.to_world(local, &mut world);
            self.skeleton.points(&world)
        })
    }

    /// Fills `local` with the pose at `time` seconds, which is clamped to the clip.
    pub fn sample(&self, time: f64, local: &mut [Transform]) {
        let Between { before, after, share } = self.frames_around(time);
        for ((out, before), after) in local.iter_mut().zip(self.pose(before)).zip(self.pose(after)) {
            *out = before.lerp(*after, share);
        }
    }

    /// The same motion with `frame_time` seconds between frames, lasting as long to within half a frame.
    pub fn resampled(&self, frame_time: f64) -> Result<Self, ModelError> {
        let frames = clock::frame_count(self.duration(), frame_time, self.skeleton.joint_count())?;
        self.sampled(frame_time, frames, &|frame| frame as f64 * frame_time)
    }

    /// So many `frames`, `frame_time` apart, each of which shows the second of this clip that `source_time` gives.
    pub fn sampled(
        &self,
        frame_time: f64,
        frames: usize,
        source_time: &dyn Fn(usize) -> f64,
    ) -> Result<Self, ModelError> {
        let joints = self.skeleton.joint_count();
        let mut poses = vec![Transform::IDENTITY; frames * joints];
        for (frame, local) in poses.chunks_exact_mut(joints).enumerate() {
            self.sample(source_time(frame), local);
        }
        self.retimed(frame_time, poses, source_time)
    }

    /// These of its frames.
    ///
    /// # Panics
    /// If it has no such frames.
    pub fn part(&self, frames: Range<usize>) -> Result<Self, ModelError> {
        let joints = self.skeleton.joint_count();
        let poses = self.poses[frames.start * joints..frames.end * joints].to_vec();
        self.retimed(self.frame_time, poses, |frame| (frames.start + frame) as f64 * self.frame_time)
    }

    /// The world positions of its joints, without the bone ends, under their own names.
    pub fn to_take(&self) -> Take {
        let joints = self.skeleton.joints();
        let kept: Vec<usize> = (0..joints.len()).filter(|&joint| !joints[joint].is_end || joint == 0).collect();
        let positions = abreast::world_positions(&self.skeleton, &self.poses, &kept);
        let names = kept.iter().map(|&joint| joints[joint].name.clone()).collect();
        let times = (0..self.frame_count()).map(|frame| frame as f64 * self.frame_time).collect();
        Take::from_clean_parts(names, times, positions)
    }
}

impl Character {
    /// The bare skeleton of `clip`, which keeps the clip's unit and axes.
    pub fn of_clip(clip: &Clip) -> Self {
        Self::new(clip.skeleton.clone(), Vec::new()).with_file_space(clip.file_space)
    }
}
