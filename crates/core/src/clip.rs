//! A skeleton and its motion.

use std::slice::ChunksExact;

use crate::{FileSpace, HumanoidMap, ModelError, Points, Skeleton, Take, Transform, abreast, humanoid};

/// A skeleton and at least one evenly timed pose of it, in metres with Y up.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    skeleton: Skeleton,
    frame_time: f64,
    // Frame after frame, each local to the parents.
    poses: Vec<Transform>,
    file_space: FileSpace,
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
        Ok(Self { skeleton, frame_time, poses, file_space: FileSpace::CENTIMETRES })
    }

    /// The same motion, to be written in `space` where the format leaves a choice. The default is centimetres, Y up.
    pub fn with_file_space(mut self, space: FileSpace) -> Self {
        self.file_space = space;
        self
    }

    /// The same motion under another humanoid map.
    pub fn with_humanoid(self, map: &HumanoidMap) -> Self {
        Self { skeleton: humanoid::learn_t_pose(self.skeleton.with_humanoid(map), &self.poses), ..self }
    }

    /// Other poses of the same skeleton, at the same rate and in the same file space.
    pub fn with_poses(&self, poses: Vec<Transform>) -> Result<Self, ModelError> {
        Ok(Self::new(self.skeleton.clone(), self.frame_time, poses)?.with_file_space(self.file_space))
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

    /// One frame in the world.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn world_pose(&self, frame: usize) -> Vec<Transform> {
        let mut world = self.pose(frame).to_vec();
        self.skeleton.to_world(self.pose(frame), &mut world);
        world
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
        let last = self.frame_count() - 1;
        let at = (time / self.frame_time).clamp(0.0, last as f64);
        let (before, after) = (self.pose(at as usize), self.pose((at as usize + 1).min(last)));
        for ((out, before), after) in local.iter_mut().zip(before).zip(after) {
            *out = before.lerp(*after, at.fract() as f32);
        }
    }

    /// The same motion with `frame_time` seconds between frames, lasting as long to within half a frame.
    pub fn resampled(&self, frame_time: f64) -> Result<Self, ModelError> {
        let joints = self.skeleton.joint_count();
        let frames = frames_in(self.duration(), frame_time, joints)?;
        let mut poses = vec![Transform::IDENTITY; frames * joints];
        for (frame, local) in poses.chunks_exact_mut(joints).enumerate() {
            self.sample(frame as f64 * frame_time, local);
        }
        Ok(Self::new(self.skeleton.clone(), frame_time, poses)?.with_file_space(self.file_space))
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

/// The number of frames, `frame_time` apart, that span `duration` seconds.
pub(crate) fn frames_in(duration: f64, frame_time: f64, joints: usize) -> Result<usize, ModelError> {
    if !(frame_time.is_finite() && frame_time > 0.0) {
        return Err(ModelError::FrameTime(frame_time));
    }
    let frames = (duration / frame_time).round() + 1.0;
    if frames > crate::limits::frames_of(joints) as f64 {
        return Err(ModelError::TooLong { seconds: duration, frames: frames as u64 });
    }
    Ok(frames as usize)
}
